import { equal } from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { longText } from '../corpus/corpus.ts';
import { afterRow, tempFolder } from '../harness/cleanup.ts';
import { type Meter, meterFor } from '../harness/network.ts';
import { save, saveAndFollow, textAt } from '../harness/saves.ts';
import { sleep } from '../harness/timing.ts';
import { startUnison } from '../peers/unison.ts';
import { pairingLink } from '../product/device.ts';
import { figure } from '../report/figures.ts';
import type { Workbench } from '../workbench.ts';
import { DIRECTIONS, type Folders, type Result, type Row } from './row.ts';

const TARGET = { must: 0.1, goal: 0.02 };
const PATH = 'long.md';
const LENGTH = 100_000;
const EDITS = 10;
const GAP_MS = 100;
/** Longer than the host waits before it commits, so that whatever a commit sends is counted. */
const AFTERMATH_MS = 3500;

export const bytes: Row = async (bench) => {
  const crewfold = await meteredCrewfold(bench);
  const unison = bench.peers.Unison.missing ? undefined : await meteredUnison(bench);

  const results: Result[] = [];
  for (const { direction, ordered } of DIRECTIONS) {
    const ours = await crewfold(ordered);
    const theirs = await unison?.(ordered);
    results.push({
      measure: `Bytes for one character in a 100 KB file, ${direction}, mean`,
      unit: 'bytes',
      crewfold: ours.all / EDITS,
      peer: { name: 'Unison', value: theirs?.withEdit },
      samples: EDITS,
      target: TARGET,
      note:
        `An edit itself takes ${figure(ours.edits / EDITS, 'bytes')}, and mirroring the one commit of the ${EDITS} takes ${figure(ours.all - ours.edits, 'bytes')}.` +
        (theirs ? ` Unison takes ${figure(theirs.without, 'bytes')} for a run with nothing to send.` : ''),
    });
  }
  return results;
};

type Order = (folders: Folders) => Folders;

function withOneMore(text: string, edit: number): string {
  const at = Math.floor((text.length * (edit + 0.5)) / EDITS);
  return `${text.slice(0, at)}x${text.slice(at)}`;
}

async function counted(meter: Meter, work: () => Promise<unknown>): Promise<number> {
  const before = meter.bytes;
  await work();
  return meter.bytes - before;
}

function addLongFile(root: string): void {
  save(root, PATH, longText(LENGTH));
  afterRow(() => rmSync(join(root, PATH)));
}

async function meteredCrewfold(bench: Workbench) {
  const { host } = await bench.devices();
  addLongFile(host.root);
  const hub = await host.serve();
  const meter = await meterFor(hub.port);
  const replica = bench.newDevice();
  await replica.run('join', await pairingLink(hub, meter.port));
  await replica.serveAsReplica();
  await sleep(AFTERMATH_MS);

  return async (ordered: Order) => {
    const [from, to] = ordered([host.root, replica.root]);
    const edits = await counted(meter, async () => {
      for (let edit = 0; edit < EDITS; edit++) {
        await saveAndFollow(from, to, PATH, withOneMore(textAt(from, PATH), edit));
        await sleep(GAP_MS);
      }
    });
    return { edits, all: edits + (await counted(meter, () => sleep(AFTERMATH_MS))) };
  };
}

async function meteredUnison(bench: Workbench) {
  const folders = [bench.plainFolder(), tempFolder()] as const;
  addLongFile(folders[0]);
  const unison = await startUnison();
  const meter = await meterFor(unison.port);
  const sync = (...flags: string[]) =>
    counted(meter, () => unison.sync(...folders, { port: meter.port, flags }));
  await sync();

  return async (ordered: Order) => {
    const [from, to] = ordered(folders);
    let total = 0;
    for (let edit = 0; edit < EDITS; edit++) {
      const text = withOneMore(textAt(from, PATH), edit);
      save(from, PATH, text);
      total += await sync('-path', PATH);
      equal(textAt(to, PATH), text, 'Unison did not carry the edit.');
    }
    return { withEdit: total / EDITS, without: await sync('-path', PATH) };
  };
}
