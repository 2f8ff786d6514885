import fc from 'fast-check';
import { expect, test } from 'vitest';
import { USER } from '../../../src/engine/changes/change.ts';
import { textOf } from '../../../src/engine/files/content.ts';
import { filesIn } from '../../support/tree.ts';
import { TestHost } from './network.ts';

const PATHS = ['a.md', 'b.md', 'd/c.md', 'd/e.md'];
const KINDS = [
  'add',
  'add',
  'add',
  'move',
  'remove',
  'toHost',
  'toHost',
  'toReplica',
  'toReplica',
  'cut',
  'connect',
  'restart',
] as const;
const step = fc.record({ kind: fc.constantFrom(...KINDS), side: fc.nat(2), path: fc.nat(3), at: fc.nat(7) });
const wordsIn = (text: string) => text.match(/w\d+/g) ?? [];

test('whatever three devices do, and whenever their links fail, they end alike and keep every word once', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
    const host = await TestHost.start({ 'a.md': 'start\n', 'd/c.md': 'begin\n', 'kept.md': '' });
    const replicas = [await host.join(), await host.join()];
    const owed = new Set<string>();
    for (const [index, { kind, side, path: chosen, at }] of steps.entries()) {
      const device = replicas[side] ?? host;
      const replica = replicas[side] ?? replicas[at % 2];
      const [path = '', other = ''] = [PATHS[chosen], PATHS[at % PATHS.length]];
      if (kind === 'toHost' || kind === 'toReplica') await replica?.deliver(kind);
      else if (kind === 'cut') await replica?.disconnect();
      else if (kind === 'connect') replica?.connect();
      else if (kind === 'restart') await device.stop().then(() => device.open());
      else {
        await device.queue.change({ author: USER }, async (draft) => {
          const file = await draft.read(path);
          const text = (file && textOf(file.bytes)) ?? '';
          if (kind === 'add') {
            const lines = text.split(/(?<=\n)/);
            draft.write(path, lines.toSpliced(at % (lines.length + 1), 0, `w${index}\n`).join(''));
            owed.add(`w${index}`);
          } else if (kind === 'remove') {
            draft.remove(path);
            for (const word of wordsIn(text)) owed.delete(word);
          } else if (file && !(await draft.read(other))) {
            draft.remove(path);
            draft.write(other, text, { from: path });
          }
        });
      }
    }
    await host.synced();

    for (const replica of replicas) {
      expect(filesIn(replica.root)).toEqual(filesIn(host.root));
      expect([replica.tracking.changed.size, replica.session?.progress.receiving]).toEqual([0, 0]);
    }
    const kept = new Set(wordsIn(Object.values(filesIn(host.root)).join()));
    expect([...owed].filter((word) => !kept.has(word))).toEqual([]);
    const inFiles = wordsIn(Object.values(host.files).join());
    expect(inFiles.filter((word, index) => inFiles.indexOf(word) !== index)).toEqual([]);
    for (const side of [...replicas, host]) await side.stop();
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) });
});
