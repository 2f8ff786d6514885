import { CrewfoldError, messageOf } from '../../../engine/errors.ts';
import { contentOf } from '../../../engine/files/content.ts';
import { pathFault } from '../../../engine/files/paths.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../../../engine/limits.ts';
import { type Most, type Source, tooLarge } from '../../setup/walk.ts';

export const isZip = (bytes: Uint8Array): boolean =>
  bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] ?? 9) < 9;

export async function zip(files: Map<string, Uint8Array>): Promise<Uint8Array> {
  const { zipSync } = await import('fflate');
  return zipSync(Object.fromEntries(files));
}

/** Sizes are added up before anything is unpacked, and no entry gets more room than it declares. */
export async function unzip(bytes: Uint8Array, most: Most): Promise<Source> {
  const { unzipSync } = await import('fflate');
  const skipped: Source['skipped'] = [];
  const [wanted, seen] = [new Set<string>(), new Set<string>()];
  let [entries, size] = [0, 0];
  try {
    unzipSync(bytes, {
      filter({ name, originalSize, size: packed }) {
        size += Math.max(originalSize, packed);
        if (++entries > most.entries || size > most.bytes) throw tooLarge(most);
        if (name.endsWith('/')) return false;
        const reason = reasonToSkip(name, originalSize, wanted);
        if (reason) skipped.push({ from: name, reason });
        else wanted.add(name);
        return false;
      },
    });
    const files = unzipSync(bytes, {
      filter: ({ name }) => wanted.has(name) && !seen.has(name) && !!seen.add(name),
    });
    return { files: new Map(Object.entries(files).map(([name, data]) => [name, contentOf(data)])), skipped };
  } catch (error) {
    if (error instanceof CrewfoldError) throw error;
    throw new CrewfoldError('usage', 'bad-zip', `The zip is damaged or encrypted: ${messageOf(error)}.`);
  }
}

function reasonToSkip(name: string, size: number, earlier: Set<string>): string | undefined {
  if (pathFault(name)) return `Its name cannot be used: ${pathFault(name)}.`;
  if (earlier.has(name)) return 'An earlier entry has the same name.';
  return size > MAX_FILE_BYTES ? `A file can have ${inMebibytes(MAX_FILE_BYTES)}.` : undefined;
}
