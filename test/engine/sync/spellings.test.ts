import { expect, onTestFinished, test } from 'vitest';
import { Folder } from '../../../src/engine/changes/folder.ts';
import { windowsFault } from '../../../src/engine/files/spellings.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { SyncHost } from '../../../src/engine/sync/host/sync-host.ts';
import type { Session } from '../../../src/engine/sync/protocol.ts';
import { SyncReplica } from '../../../src/engine/sync/replica/sync-replica.ts';
import { Tracking } from '../../../src/engine/sync/replica/tracking.ts';
import { MemoryStore } from '../files/memory-store.ts';

const [NFC, NFD] = ['caf\u00e9.md', 'cafe\u0301.md'];

async function side(foldsCase: boolean) {
  const [store, state] = [new MemoryStore({ foldsCase }), new MemoryState()];
  const queue = await Folder.open({ store, state, savesAreExact: () => true });
  onTestFinished(() => queue.close());
  return { store, state, queue };
}

/** A device whose disk folds case, and one whose disk does not. */
async function pair(folding: 'host' | 'replica') {
  const [host, replica] = [await side(folding === 'host'), await side(folding === 'replica')];
  const tracking = await Tracking.open(replica.queue, replica.state);
  await Promise.all([host.queue.watch(), replica.queue.watch()]);
  const sync = await SyncHost.open({ ...host, device: 'host' });
  const linkTo = (session: () => Session) => ({
    send: async (bytes: Uint8Array) => void session().receive(bytes),
    close() {},
  });
  const atHost = sync.connect(
    'replica',
    linkTo(() => session),
  );
  const session: SyncReplica = new SyncReplica(
    replica.queue,
    tracking,
    linkTo(() => atHost),
  );
  onTestFinished(async () => {
    session.closed();
    await Promise.all([session.finished(), sync.close()]);
  });
  const [mac, linux] = folding === 'host' ? [host, replica] : [replica, host];
  const bothHold = (files: Record<string, string>) =>
    expect
      .poll(() => [
        mac.store.files(),
        linux.store.files(),
        [...mac.queue.files.keys()],
        session.progress.settled,
      ])
      .toEqual([files, files, Object.keys(files), true]);
  return { mac, linux, bothHold };
}

const ROLES = ['host', 'replica'] as const;

test.each(
  ROLES.flatMap(
    (folding) =>
      [
        [folding, 'readme.md', 'README.md', ''],
        [folding, NFC, NFD, ''],
        [folding, 'notes', 'Notes', '/a.md'],
      ] as const,
  ),
)('with a %s that folds case, renaming %s to %s travels both ways', async (folding, from, to, inside) => {
  const { mac, linux, bothHold } = await pair(folding);
  linux.store.write(from + inside, 'text');
  await bothHold({ [from + inside]: 'text' });
  mac.store.move(from, to);
  await bothHold({ [to + inside]: 'text' });
  linux.store.move(to, from);
  await bothHold({ [from + inside]: 'text' });
});

test.each(
  ROLES.flatMap(
    (folding) =>
      [
        [folding, 'a.md', 'A.md'],
        [folding, NFC, NFD],
      ] as const,
  ),
)(
  'a %s that cannot tell %s from %s keeps one, says so, and costs the other device neither',
  async (folding, first, second) => {
    const { mac, linux, bothHold } = await pair(folding);
    linux.store.write(first, 'first');
    await bothHold({ [first]: 'first' });
    linux.store.write(second, 'second');
    await expect.poll(() => mac.queue.diagnostics()).toMatchObject([{ path: second, code: 'name-clash' }]);
    mac.store.write(first, 'first, edited');
    await mac.queue.rescan();
    await expect.poll(() => linux.store.files()).toEqual({ [first]: 'first, edited', [second]: 'second' });
    linux.store.move(second, 'z.md');
    await bothHold({ [first]: 'first, edited', 'z.md': 'second' });
    expect(mac.queue.diagnostics()).toEqual([]);
  },
);

test('names that Windows cannot hold are known', () => {
  const refused = ['a:b.md', 'why?.md', 'notes./a.md', 'a ', 'CON', 'x/nul.md', 'tab\t.md'];
  expect([...refused, 'console.md', 'a.b/c d.md', 'com10.md'].filter(windowsFault)).toEqual(refused);
});
