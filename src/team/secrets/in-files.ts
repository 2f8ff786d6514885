import type { Problem } from '../../engine/diagnostic.ts';
import { MAX_TEXT_BYTES } from '../../engine/limits.ts';
import type { Candidate } from '../../engine/withholding/hold.ts';
import { findSecrets } from './detect.ts';
import { type SecretKind, valueIn } from './finding.ts';

const MAX_PROBLEMS = 20;
/** Around an edit, so that a word on the line before still announces its value. */
const MARGIN_BYTES = 512;
const LINE_END = 10;

const NOUNS: Record<SecretKind, string> = {
  password: 'a password',
  pin: 'a PIN',
  token: 'a token',
  card: 'a card number',
  'private-key': 'a private key',
  secret: 'a value from the vault',
};

/** The secrets that a file would newly bring to other devices and to git. No message quotes one. */
export async function problemsIn(file: Candidate, known: Iterable<string>): Promise<Problem[]> {
  const { path, content, shared } = file;
  if (content.large || content.bytes.length > MAX_TEXT_BYTES) return [];
  const edited = shared ? editedPart(shared.bytes, content.bytes) : content.bytes;
  const inEdit = await sureSecretsIn(edited, known);
  if (inEdit.findings.length === 0) return [];

  const { text, findings } = edited === content.bytes ? inEdit : await sureSecretsIn(content.bytes, known);
  const out = readable(shared?.bytes ?? (await file.lastCommitted()) ?? new Uint8Array()).replaceAll(
    '\r',
    '',
  );
  const fresh = findings.filter((finding) => !out.includes(valueIn(text, finding).replaceAll('\r', '')));
  const quoted = /^[\p{L}\p{N}_./-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return fresh.slice(0, MAX_PROBLEMS).map(({ start, kind }) => ({
    line: text.slice(0, start).split('\n').length,
    severity: 'error',
    code: 'secret-in-file',
    message:
      `This looks like ${NOUNS[kind]}, so the file is neither synced nor committed. Remove it, or run ` +
      `\`crewfold vault move ${quoted}\`. If it is no secret, run \`crewfold vault allow ${quoted}\`.`,
  }));
}

export async function sureSecretsIn(bytes: Uint8Array, known: Iterable<string>) {
  const text = readable(bytes);
  return { text, findings: (await findSecrets(text, known)).filter(({ sure }) => sure) };
}

const utf8 = new TextDecoder();
const isUtf16 = ([a, b]: Uint8Array) => (a === 0xff && b === 0xfe) || (a === 0xfe && b === 0xff);

/** A token reads the same in any one-byte encoding. Binary files have no text. */
export function readable(bytes: Uint8Array): string {
  if (isUtf16(bytes)) return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-16be').decode(bytes);
  return bytes.includes(0) ? '' : utf8.decode(bytes);
}

/** Whole lines around what differs, so that adding to a long file costs no more than adding to a short one. */
function editedPart(before: Uint8Array, after: Uint8Array): Uint8Array {
  if (isUtf16(after)) return after;
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const start = head > MARGIN_BYTES ? after.lastIndexOf(LINE_END, head - MARGIN_BYTES) + 1 : 0;
  const end = after.indexOf(LINE_END, after.length - tail + MARGIN_BYTES);
  return after.subarray(start, end < 0 ? undefined : end);
}
