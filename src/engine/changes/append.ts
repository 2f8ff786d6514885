import { CrewfoldError } from '../errors.ts';
import { bytesOf } from '../files/content.ts';
import type { Draft } from './change.ts';

const LF = 10;
const CR = 13;

/** Adds lines to a file, making it if need be. They start on a line of their own, and take the file's line ends. */
export async function appendLines(draft: Draft, path: string, lines: string): Promise<void> {
  const file = await draft.read(path);
  if (file?.large)
    throw new CrewfoldError('failed', 'file-too-large', `${path} is too large to be added to. Move it away.`);
  const before = file?.bytes ?? new Uint8Array();
  const text = before.length === 0 || before.at(-1) === LF ? lines : `\n${lines}`;
  const added = bytesOf(before[before.indexOf(LF) - 1] === CR ? text.replace(/\r?\n/g, '\r\n') : text);
  const after = new Uint8Array(before.length + added.length);
  after.set(before);
  after.set(added, before.length);
  draft.write(path, after);
}
