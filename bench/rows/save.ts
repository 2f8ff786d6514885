import { equal } from 'node:assert/strict';
import { flushDisks } from '../harness/program.ts';
import { edited, saveAndFollow, textAt } from '../harness/saves.ts';
import { byTurns, sleep } from '../harness/timing.ts';
import { DIRECTIONS, type Folders, type Result, type Row, timesAt } from './row.ts';

const ISOLATED = { must: 0.5, goal: 0.25 };
const FOLLOW_UP = { must: 0.1, goal: 0.05 };
const FOLLOW_UP_MS = 100;
/** Syncthing rests for 250 ms after it announces a change, so its saves are kept well over that apart. */
const REST_MS = 400;
const PLAN = { warmUp: 5, samples: 60, gapMs: (REST_MS - FOLLOW_UP_MS) / 2 };

export const save: Row = async (bench) => {
  const { host, replica } = await bench.devices();
  const syncthing = await bench.syncthing();
  await host.serve();
  await replica.serveAsReplica();
  await syncthing?.start();
  await flushDisks();

  const results: Result[] = [];
  for (const [index, { direction, ordered }] of DIRECTIONS.entries()) {
    const side = (folders: Folders) => (round: number) =>
      saveTwice(ordered(folders), bench.corpus.fact(round * DIRECTIONS.length + index).path);
    const [ours = [], theirs = []] = await byTurns(
      PLAN,
      side([host.root, replica.root]),
      syncthing && side([syncthing.first.root, syncthing.second.root]),
    );
    const times = (which: 'isolated' | 'followUp') => ({
      peer: 'Syncthing',
      ours: ours.map((sample) => sample[which]),
      theirs: theirs.map((sample) => sample[which]),
    });
    const isolated = { measure: `Save to file, ${direction}`, target: ISOLATED, ...times('isolated') };
    const measure = `The same, ${FOLLOW_UP_MS} ms after the previous edit`;
    results.push(
      timesAt(50, isolated),
      timesAt(95, isolated),
      timesAt(50, { measure, target: FOLLOW_UP, ...times('followUp') }),
      timesAt(95, { measure, target: FOLLOW_UP, ...times('followUp') }),
    );
  }
  return results;
};

async function saveTwice([from, to]: Folders, path: string) {
  const first = edited(textAt(from, path)).text;
  const second = edited(first).text;
  const [isolated] = await Promise.all([saveAndFollow(from, to, path, first), sleep(FOLLOW_UP_MS)]);
  const followUp = await saveAndFollow(from, to, path, second);
  equal(textAt(from, path), second, `${path} changed on the device where it was saved.`);
  return { isolated, followUp };
}
