import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inMebibytes, MAX_TEXT_BYTES } from '../../engine/limits.ts';
import { entryAt } from '../paths.ts';
import type { Bounds } from './bounds.ts';

const BOM = '\uFEFF';
/** Without O_NONBLOCK, opening a FIFO would wait for a writer. */
const READING = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface TextFile {
  text: string;
  /** The byte order mark, if the file has one. */
  mark: string;
}

/** Opens an ordinary file that is not binary. */
export function withTextFile<T>(
  bounds: Bounds,
  path: string,
  use: (file: FileHandle, size: number) => Promise<T>,
): Promise<T> {
  return bounds.atFile(path, async (held) => {
    const file = await open(held, READING);
    try {
      const [stats, name] = [await file.stat(), bounds.shown(path)];
      if (!stats.isFile())
        throw new Error(`${name} is ${stats.isDirectory() ? 'a folder' : 'not an ordinary file'}.`);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(8000), 0, 8000, 0);
      if (buffer.subarray(0, bytesRead).includes(0))
        throw new Error(`${name} is binary or UTF-16, of ${stats.size} bytes, and cannot be used as text.`);
      return await use(file, stats.size);
    } finally {
      await file.close();
    }
  });
}

/** The whole file, which must come out the same when it is written back. */
export async function readText(bounds: Bounds, given: string): Promise<TextFile> {
  return withTextFile(bounds, bounds.locate(given), async (file, size) => {
    if (size > MAX_TEXT_BYTES)
      throw new Error(`${given} is larger than ${inMebibytes(MAX_TEXT_BYTES)}. Change it with a command.`);
    const bytes = await file.readFile();
    if (!isUtf8(bytes)) throw new Error(`${given} is not UTF-8. Change it with a command.`);
    const text = bytes.toString();
    return text.startsWith(BOM) ? { text: text.slice(1), mark: BOM } : { text, mark: '' };
  });
}

/** The lines without their ends, a batch at a time. Of a longer line, the first `longest` characters are kept. */
export async function* linesOf(file: FileHandle, longest: number): AsyncGenerator<string[]> {
  const [decoder, buffer] = [new TextDecoder(), Buffer.allocUnsafe(256 * 1024)];
  const kept = (line: string) => (line.endsWith('\r') ? line.slice(0, -1) : line).slice(0, longest);
  let rest = '';
  for (;;) {
    const { bytesRead } = await file.read(buffer, 0, buffer.length, null);
    const lines = (rest + decoder.decode(buffer.subarray(0, bytesRead), { stream: bytesRead > 0 })).split(
      '\n',
    );
    rest = (lines.pop() ?? '').slice(0, longest + 1);
    yield lines.map(kept);
    if (bytesRead === 0) break;
  }
  if (rest) yield [kept(rest)];
}

/** All or nothing, keeping the mode. The name gets a new file, so a hard link to the old one sees no change. `lastCheck` can still refuse. */
export function writeText(bounds: Bounds, path: string, text: string, lastCheck: () => void): Promise<void> {
  const replace = async (held: string) => {
    const [old, name] = [entryAt(held), bounds.shown(path)];
    if (old && !old.isFile())
      throw new Error(`${name} is ${old.isDirectory() ? 'a folder' : 'not an ordinary file'}.`);
    if (old && !(old.mode & 0o222)) throw new Error(`${name} is read-only.`);
    const staged = join(dirname(held), `.crewfold-${randomBytes(6).toString('hex')}.tmp`);
    const file = await open(staged, 'wx', old ? 0o600 : 0o666);
    try {
      await file.writeFile(text);
      // Only root can keep another's ownership.
      if (old) await file.chown(old.uid, old.gid).catch(() => {});
      if (old) await file.chmod(old.mode & 0o777);
      await file.sync();
      lastCheck();
      await rename(staged, held);
    } finally {
      await file.close();
      await rm(staged, { force: true });
    }
  };
  return bounds.atFile(path, replace, { makeFolders: true });
}
