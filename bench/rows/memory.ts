import { equal } from 'node:assert/strict';
import { sleep } from '../harness/timing.ts';
import { bestMatch } from '../product/device.ts';
import { figure } from '../report/figures.ts';
import type { Row } from './row.ts';

const TARGET = { must: 200e6, goal: 120e6, absolute: true };
const IDLE_MS = 10_000;

export const memory: Row = async (bench) => {
  const { host, replica } = await bench.devices();
  const syncthing = await bench.syncthing();
  // Catching up with the edits of other rows is no part of a restart.
  const catchingUp = await host.serve();
  await (await replica.serveAsReplica()).program.stop();
  await catchingUp.program.stop();

  const hub = await host.serve();
  const replicaHub = await replica.serveAsReplica();
  const { key, path } = bench.corpus.fact(0);
  equal(await bestMatch(hub, key), path);
  const [peer] = (await syncthing?.start()) ?? [];
  await sleep(IDLE_MS);
  return [
    {
      measure: 'Hub memory, idle',
      unit: 'bytes',
      crewfold: await hub.program.residentBytes(),
      peer: { name: 'Syncthing', value: await peer?.residentBytes() },
      samples: 1,
      target: TARGET,
      note: `The replica takes ${figure(await replicaHub.program.residentBytes(), 'bytes')}.`,
    },
  ];
};
