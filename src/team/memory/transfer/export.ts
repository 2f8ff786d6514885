import { CrewfoldError } from '../../../engine/errors.ts';
import { bytesOf } from '../../../engine/files/content.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../../../engine/limits.ts';
import type { Team } from '../../team.ts';
import { archiveOf, toJson } from './archive.ts';
import { toPage } from './page.ts';
import type { Omitted } from './report.ts';
import { isMemory, MOST } from './source.ts';
import { zip } from './zip.ts';

const CHUNK = 500;

/** Never larger than what can be imported again. */
export async function exportMemory(team: Team, format: 'md' | 'json' | 'zip') {
  const paths = [...team.queue.files.keys()].filter(isMemory).sort();
  if (paths.length > MOST.entries) throw tooLarge();
  const files = new Map<string, Uint8Array>();
  const leftOut: Omitted[] = [];
  let size = 0;
  for (let start = 0; start < paths.length; start += CHUNK) {
    const chunk = paths.slice(start, start + CHUNK);
    const [contents, areHeld] = await team.queue.between(
      async () =>
        [
          await team.shared.contents(chunk),
          chunk.map((path) => team.shared.files.get(path)?.hash !== team.queue.files.get(path)?.hash),
        ] as const,
    );
    for (const [at, from] of chunk.entries()) {
      const content = contents[at];
      if (areHeld[at]) leftOut.push({ from, reason: 'It is held for a secret; see `crewfold check`.' });
      else if (content?.large) leftOut.push({ from, reason: `It is over ${inMebibytes(MAX_FILE_BYTES)}.` });
      else if (content) files.set(from, content.bytes);
      size += files.get(from)?.length ?? 0;
    }
    if (size > MOST.bytes) throw tooLarge();
  }
  const write = format === 'md' ? toPage : toJson;
  const bytes = format === 'zip' ? await zip(files) : bytesOf(write(archiveOf(files)));
  if (bytes.length > MOST.bytes) throw tooLarge();
  return { bytes, files: files.size, leftOut };
}

function tooLarge(): CrewfoldError {
  const message = `An export can have ${MOST.entries.toLocaleString('en')} files and ${inMebibytes(MOST.bytes)}. Copy the memory folder instead.`;
  return new CrewfoldError('usage', 'export-too-large', message);
}
