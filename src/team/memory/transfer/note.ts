import { readDocument } from '../../../engine/documents/document.ts';
import { lineFinder } from '../../../engine/documents/lines.ts';
import { bytesOf } from '../../../engine/files/content.ts';
import { inMebibytes } from '../../../engine/limits.ts';
import { findSecrets } from '../../secrets/detect.ts';
import { factIn } from '../write.ts';
import { withValuesAsWritten } from './as-written.ts';
import { type Block, blocksOf, type Span, unbulleted } from './blocks.ts';
import { isLabel } from './headings.ts';
import { fieldsOf, type NoteFields } from './note-fields.ts';
import { isPage } from './page.ts';
import { HAS_SECRET, type Omitted } from './report.ts';
import { textIn } from './source.ts';

const MOST_BYTES = 1024 * 1024;
/** In text from a web page, a bullet may be followed by a no-break space. */
const LINE_OPENING = /^[-+*#>\d.) \u00a0]+/gm;
const NESTED_TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){17}|^[ \t]{200,}[-+*>\d]/m;

/** A Markdown file of the source. */
export interface Note {
  path: string;
  fields: NoteFields;
  /** Absent if a part had to be left out. */
  body: string | undefined;
  blocks: (Block & { from: string })[];
}

/** What cannot be imported goes to `skipped`: a block, or the whole file. */
export async function readNote(
  path: string,
  bytes: Uint8Array,
  secrets: ReadonlySet<string>,
  skipped: Omitted[],
): Promise<Note | undefined> {
  const skip = (reason: string, from = path) => void skipped.push({ from, reason });
  if (bytes.length > MOST_BYTES) return skip(`A note can have ${inMebibytes(MOST_BYTES)}; split it.`);
  const given = textIn(bytes)?.replace(LINE_OPENING, (opening) => opening.replaceAll('\u00a0', ' '));
  if (given === undefined) return skip('It is not text in UTF-8 or UTF-16. Save it as UTF-8.');
  const text = withValuesAsWritten(given, { hashes: true });
  if (isPage(text)) return skip('It is an export, and may have private facts. Import it by itself.');
  if (NESTED_TOO_DEEP.test(text)) return skip('Its lists or quotes are nested too deeply.');
  const document = readDocument(text, 'markdown');
  const error = document.problems.find(({ severity }) => severity === 'error');
  const read = factIn('memory/note.md', bytesOf(text));
  if (!read && /^\W*private\b/im.test(text))
    return skip('It may be private, and its frontmatter cannot be read.');

  const body = error ? text : document.body;
  const offset = text.length - body.length;
  const findings = await findSecrets(text, secrets);
  if (findings.some(({ start }) => start < offset) || (await findSecrets(path, secrets)).length > 0)
    return skip(HAS_SECRET);
  // A note called "Wi-Fi password" announces its one word.
  if (
    /^\S+$/.test(body.trim()) &&
    (await findSecrets(`${path.replace(/\.\w+$/, '')}: ${body.trim()}`)).length > 0
  )
    return skip(HAS_SECRET);
  const isSecret = (span: Span) =>
    findings.some(({ start, end }) => start - offset < span.end && end - offset > span.start);

  const lineAt = lineFinder(text);
  const blocks: Note['blocks'] = [];
  let isWhole = findings.length === 0;
  for (const block of blocksOf(body)) {
    const from = `${path}:${lineAt(offset + block.start)}`;
    // A heading such as "Wi-Fi password" may announce a secret only once it stands before the text.
    const isAnnounced = async () =>
      block.headings.length > 0 && (await findSecrets(inContext(block))).length > 0;
    if (
      [block, ...block.headings].some(isSecret) ||
      /\{\{\s*secret:/i.test(block.text) ||
      (await isAnnounced())
    ) {
      skip(HAS_SECRET, from);
      isWhole = false;
    } else blocks.push({ ...block, from });
  }
  const hasFields = Object.keys(document.fields).length > 0;
  if (blocks.length === 0 && !(isWhole && hasFields)) return isWhole ? skip('It is empty.') : undefined;
  const fields = fieldsOf(document.fields, read);
  return { path, fields, body: isWhole ? body.replace(/^\n+/, '').trimEnd() : undefined, blocks };
}

/** A block as a text that makes sense alone. */
export function inContext(block: Block): string {
  const context = block.headings.map(({ text }) => text).filter((name) => name && !isLabel(name));
  const text = unbulleted(block);
  if (context.length === 0) return text;
  const isProse = !/^(?:[|>]|```|~~~|\d+[.)] |[-*+] | {4}|\t)|^.*\n[ |:]*-+[ :]*\|/.test(text);
  return `${context.join(' › ')}:${isProse ? ' ' : '\n\n'}${text}`;
}
