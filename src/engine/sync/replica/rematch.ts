import type { ChangeQueue } from '../../changes/change.ts';
import { pairRenames } from '../../files/renames.ts';
import type { StateBatch } from '../../state/state-store.ts';
import { isMassDeletion } from '../deletion-guard.ts';
import { type Doubt, type Entry, newFileId, type Placed, placed } from '../protocol.ts';
import type { Tracked, Tracking } from './tracking.ts';

/**
 * Meets a host whose ids and revisions mean nothing here. Each file keeps its base, in doubt until the host has
 * said whether its history holds it. A file with no base takes the last commit's version, if there is one.
 */
export async function startAfresh(
  queue: ChangeQueue,
  tracking: Tracking,
  doubt: Doubt,
  batch: StateBatch,
): Promise<void> {
  for (const { id, path, base } of tracking.all()) {
    tracking.docs.drop(id, batch);
    if (base) tracking.set({ id, path, base, doubt, unmatched: true }, batch, { sent: undefined });
    else tracking.forget(id, batch);
  }
  for (const path of tracking.lastCommitted ? tracking.untracked : []) {
    const committed = await tracking.lastCommitted?.(path);
    if (!committed) continue;
    const base = committed.hash === queue.files.get(path)?.hash ? undefined : committed.bytes;
    tracking.set({ id: newFileId(), path, base: placed(path, committed), doubt, unmatched: true }, batch, {
      base,
    });
  }
}

/** Gives those files the host's ids: by the id itself, which a backup keeps, then by path, then by content. */
export async function rematch(
  queue: ChangeQueue,
  tracking: Tracking,
  entries: Iterable<Entry>,
  batch: StateBatch,
): Promise<void> {
  const left = new Set(
    [...tracking.changed].flatMap((id) => tracking.get(id) ?? []).filter((file) => file.unmatched),
  );
  if (left.size === 0) return;
  const free = new Set([...entries].filter(({ file }) => file));
  const keys: [(file: Tracked) => string | undefined, (entry: Entry) => string | undefined][] = [
    [({ id }) => id, ({ id }) => id],
    [({ base }) => base?.path, ({ file }) => file?.path],
    [({ base }) => base?.hash, ({ file }) => file?.hash],
  ];
  for (const [ofFile, ofEntry] of keys) {
    const byKey = new Map([...free].map((entry) => [ofEntry(entry), entry]));
    for (const file of left) {
      const entry = byKey.get(ofFile(file));
      if (!entry || !free.delete(entry)) continue;
      left.delete(file);
      await bind(file, entry);
    }
  }
  // A host that lacks most of the files was emptied, and is no reason to drop them here.
  const emptied = isMassDeletion(left.size, tracking.size);
  for (const file of left)
    await bind(emptied ? { ...file, doubt: 'keep' } : file, { id: newFileId(), rev: 0 });
  await matchRenames(queue, tracking, free, batch);

  async function bind({ unmatched: _, ...file }: Tracked, { id, file: theirs }: Entry): Promise<void> {
    const local = file.path === undefined ? undefined : queue.files.get(file.path);
    const copy = local?.hash === file.base?.hash ? undefined : (await tracking.baseContent(file))?.bytes;
    if (id !== file.id) tracking.forget(file.id, batch);
    if (!theirs && !local) return;
    // Where both sides hold the same bytes, those are the base, and nothing is in doubt.
    const agreed = [local, file.base].find((version) => version && version.hash === theirs?.hash);
    const base = file.base && agreed ? { ...file.base, hash: agreed.hash } : file.base;
    tracking.set({ ...file, id, base, doubt: agreed ? undefined : file.doubt }, batch, {
      base: agreed === local ? undefined : copy,
    });
  }
}

/** A file that has no base, and holds what the last commit had at a path that is now missing here, was renamed. */
async function matchRenames(
  queue: ChangeQueue,
  tracking: Tracking,
  entries: Iterable<Entry>,
  batch: StateBatch,
): Promise<void> {
  const created = [...tracking.untracked].map((path) => ({ path, hash: queue.files.get(path)?.hash ?? '' }));
  const missing = new Map<string, { id: string; base: Placed }>();
  const hostPaths = new Set<string>();
  for (const { id, file } of created.length > 0 ? entries : []) {
    if (!file) continue;
    hostPaths.add(file.path);
    const committed = queue.files.has(file.path) ? undefined : await tracking.lastCommitted?.(file.path);
    if (committed) missing.set(file.path, { id, base: placed(file.path, committed) });
  }
  const renames = pairRenames(
    created.filter(({ path }) => !hostPaths.has(path)),
    [...missing.values()].map(({ base }) => base),
  );
  for (const [path, from] of renames) {
    const source = missing.get(from);
    if (source) tracking.set({ ...source, path, doubt: 'keep' }, batch);
  }
}
