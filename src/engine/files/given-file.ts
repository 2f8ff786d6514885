import { readFile, stat } from 'node:fs/promises';
import { CrewfoldError } from '../errors.ts';
import { diskError } from './disk-errors.ts';

/** Reads a file that the user named, anywhere on this device. `checkSize` may refuse it before it is read. */
export async function readGivenFile(
  location: string,
  codeIfNoFile: string,
  checkSize: (name: string, size: number) => void,
): Promise<Buffer> {
  const refuse = (error: unknown) => Promise.reject(diskError('read', location, error));
  const stats = await stat(location).catch(refuse);
  if (!stats.isFile()) throw new CrewfoldError('usage', codeIfNoFile, `${location} is not a file.`);
  checkSize(location, stats.size);
  return readFile(location).catch(refuse);
}
