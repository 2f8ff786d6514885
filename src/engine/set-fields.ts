import type { Author } from './changes/change.ts';
import type { Folder } from './changes/folder.ts';
import type { Diagnostic, Problem } from './diagnostic.ts';
import { formatOf } from './documents/document.ts';
import { patchFields } from './documents/patch.ts';
import { CrewfoldError } from './errors.ts';
import { bytesOf, textOf } from './files/content.ts';

interface Checker {
  problemsIn(path: string, bytes: Uint8Array): Problem[];
}

/** Changes only the bytes of those fields, and refuses a value that its collection would not take. */
export function setFields(
  queue: Folder,
  views: Checker,
  author: Author,
  path: string,
  fields: Record<string, unknown>,
): Promise<Diagnostic[]> {
  const summary = `Set ${Object.keys(fields).join(', ')} in ${path}`;
  return queue.change({ author, summary }, async (draft) => {
    const before = await draft.read(path);
    if (!before)
      throw new CrewfoldError('not-found', 'no-file', queue.refusal(path) ?? `There is no file ${path}.`);
    const [format, text] = [formatOf(path), textOf(before.bytes)];
    if (!format || text === undefined) {
      const message = `${path} has no fields: it is not Markdown or JSON in UTF-8, or it is too large.`;
      throw new CrewfoldError('failed', 'no-fields', message);
    }
    const edits = Object.entries(fields).map(([key, value]) => ({ key: key.split('.'), value }));
    const after = bytesOf(patchFields(text, format, edits));

    const problems = checkEdit(views, path, before.bytes, after);
    draft.write(path, after);
    return problems.map((problem) => ({ path, ...problem }));
  });
}

/** Refuses an edit that brings a bad value into the file. Returns the problems that the file then has. */
export function checkEdit(views: Checker, path: string, before: Uint8Array, after: Uint8Array): Problem[] {
  const problems = views.problemsIn(path, after);
  const old = new Set(views.problemsIn(path, before).map(({ message }) => message));
  const isBadValue = ({ severity, code }: Problem) => severity === 'error' || /^(field|date)-/.test(code);
  const made = problems.find((problem) => isBadValue(problem) && !old.has(problem.message));
  if (made) throw new CrewfoldError('failed', made.code, `${path} was not changed: ${made.message}`);
  return problems;
}
