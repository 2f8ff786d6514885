import { USER } from '../../engine/changes/change.ts';
import type { Folder } from '../../engine/changes/folder.ts';
import { formatOf } from '../../engine/documents/document.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { namesIn, quotedInFields } from '../../team/secrets/placeholder.ts';
import type { Secrets } from '../secrets.ts';

const FRONTMATTER = /^\s*---.*?\n---/s;

/** Conceals a file in place, and returns the names that are new in it. */
export function moveSecrets(queue: Folder, secrets: Secrets, path: string): Promise<string[]> {
  return queue.change(
    { author: USER, summary: `Move the secrets in ${path} to the vault`, keepsRemoved: true },
    async (draft) => {
      const content = await draft.read(path);
      if (!content)
        throw new CrewfoldError('not-found', 'no-file', queue.refusal(path) ?? `There is no file ${path}.`);
      const text = textOf(content.bytes);
      if (text === undefined)
        throw new CrewfoldError(
          'failed',
          'not-text',
          `${path} is not UTF-8 text of up to 8 MiB. Edit it by hand.`,
        );
      const concealed = await secrets.conceal(text);
      if (concealed === text) return [];
      draft.write(path, withValidFields(path, concealed));
      const known = new Set(namesIn(text));
      const added = namesIn(concealed).filter((name) => !known.has(name));
      return [...new Set(added.length > 0 ? added : namesIn(concealed))];
    },
  );
}

/** In YAML and JSON a value that starts with a brace is no text, so there a placeholder needs quotes. */
function withValidFields(path: string, text: string): string {
  const fields = /\.(ya?ml|jsonl?)$/i.test(path)
    ? text
    : FRONTMATTER.exec(formatOf(path) === 'markdown' ? text : '')?.[0];
  return fields ? quotedInFields(fields) + text.slice(fields.length) : text;
}
