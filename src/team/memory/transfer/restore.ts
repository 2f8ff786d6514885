import { z } from 'zod';
import { readDocument } from '../../../engine/documents/document.ts';
import { patchFields } from '../../../engine/documents/patch.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import { bytesOf, hashOf, textOf } from '../../../engine/files/content.ts';
import { pathFault } from '../../../engine/files/paths.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../../../engine/limits.ts';
import { asSpelt } from '../../../engine/views/read-item.ts';
import type { Work } from '../../bots/operation.ts';
import { sureSecretsIn } from '../../secrets/in-files.ts';
import { facts } from '../fact.ts';
import { Entry, entryOf, fileOf, OtherFile } from './archive.ts';
import { Known, keyOf, Places } from './places.ts';
import { type Choices, HAS_SECRET, type Report } from './report.ts';
import { isMemory, type MemorySource } from './source.ts';

interface Saved {
  from: string;
  path: string;
  bytes: Uint8Array;
  entry: Entry | undefined;
  key: string;
}

const Item = z.union([Entry, OtherFile]);
const keyOfFact = ({ title = '', text }: { title?: string | undefined; text: string }) =>
  keyOf(String(title), text);

/** The files of an export that can be put back. */
export async function savedIn(
  { files, records = [], skipped }: MemorySource,
  choices: Choices,
): Promise<Saved[]> {
  const saved: Saved[] = [];
  const take = async (from: string, path: string, bytes: Uint8Array) => {
    const entry = entryOf(path, bytes);
    const reason = await reasonToSkip(path, bytes, entry, choices);
    if (reason) skipped.push({ from, reason });
    else saved.push({ from, path, bytes, entry, key: entry ? keyOfFact(entry) : hashOf(bytes) });
  };
  for (const [path, { bytes }] of files) await take(path, path, bytes);
  for (const [from, record] of records) {
    try {
      const item = Item.parse(record);
      await take(from, item.path, fileOf(item));
    } catch (error) {
      if (!(error instanceof z.ZodError || error instanceof CrewfoldError)) throw error;
      skipped.push({ from, reason: 'Its fields cannot be read. It needs a `path` and a `text`.' });
    }
  }
  return saved;
}

async function reasonToSkip(
  path: string,
  bytes: Uint8Array,
  entry: Entry | undefined,
  { agent, secrets }: Choices,
) {
  if (pathFault(path)) return `Its name cannot be used: ${pathFault(path)}.`;
  if (!isMemory(path)) return 'It is not in memory/.';
  if (path.split('/').some((name) => Buffer.byteLength(name) > 240)) return 'Its name is too long.';
  if (/\/\.git\w*$/i.test(path)) return "It would change git's rules for the other files.";
  if (bytes.length > MAX_FILE_BYTES) return `A file can have ${inMebibytes(MAX_FILE_BYTES)}.`;
  if (agent && !entry) return 'It is no readable fact, so it cannot be made private.';
  return (await sureSecretsIn(bytes, secrets)).findings.length > 0 ? HAS_SECRET : undefined;
}

/** Puts files back under their own names, and replaces nothing. A zip's stay byte for byte, and so get no key. */
export async function restore(work: Work, saved: Saved[], choices: Choices, report: Report): Promise<void> {
  const { team, draft } = work;
  const [known, places] = [new Known(team), new Places(team)];
  for (const fact of team.views.collection('facts').list()) known.add(keyOfFact(fact), fact);
  for (const [path, { hash }] of team.queue.files) if (isMemory(path)) known.add(hash, { path });

  const moves = new Map<string, string>();
  const fresh: Saved[] = [];
  for (const file of saved) {
    const { from, path: own, entry, key } = file;
    const wanted = choices.group ? own.replace(/^[^/]+\/([^/]+\/)?/, `memory/${choices.group}/`) : own;
    const owner = entry?.private ?? choices.agent;
    const keyed = () => [key, ...(entry?.imported ?? [])].map((it) => known.pathOf(it, owner)).find(Boolean);
    const here =
      team.queue.files.get(own)?.hash === hashOf(file.bytes)
        ? own
        : (keyed() ?? (await wasAt(work, wanted, file)));
    const path = here ?? places.claim(wanted);
    const reason = here ? undefined : team.queue.refusal(path);
    if (reason) report.skipped.push({ from, reason });
    else report[here ? 'same' : 'added'].push({ from, path });
    if (!reason && !here) fresh.push({ ...file, path });
    if (entry && path !== own) moves.set(facts.idOf(own), facts.idOf(path));
  }
  for (const { from, path, bytes, entry, key } of fresh) {
    const isFromRecord = !isMemory(from);
    const fields = entry && {
      private: entry.private === undefined ? choices.agent : undefined,
      replacedBy: moves.get(entry.replacedBy ?? ''),
      imported: isFromRecord && !entry.imported ? [key] : undefined,
    };
    draft.write(path, withFields(bytes, fields ?? {}));
  }
}

/** The file at that path has been edited since it was exported or imported. */
async function wasAt(
  { team }: Work,
  path: string,
  { bytes, entry, key }: Saved,
): Promise<string | undefined> {
  if (!team.history || !team.queue.files.has(path)) return undefined;
  for await (const earlier of team.history.earlierVersions(path)) {
    const then = entry && entryOf(path, earlier);
    if (then ? keyOfFact(then) === key && then.private === entry.private : hashOf(earlier) === hashOf(bytes))
      return path;
  }
  return undefined;
}

function withFields(bytes: Uint8Array, fields: Record<string, unknown>): Uint8Array {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (given.length === 0) return bytes;
  const text = textOf(bytes) ?? '';
  const written = readDocument(text, 'markdown').fields;
  const edits = given.map(([key, value]) => ({ key: asSpelt(written, [key]).map(String), value }));
  return bytesOf(patchFields(text, 'markdown', edits));
}
