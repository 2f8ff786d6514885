import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, machine, release, totalmem, type } from 'node:os';
import { join } from 'node:path';
import type { DoorTimes } from '../doors/doors.ts';
import { isIsolated } from '../harness/isolation.ts';
import type { Peer } from '../peers/find.ts';
import { REPOSITORY } from '../product/build.ts';
import type { Result } from '../rows/row.ts';

const BASELINE_PACKAGES = ['chokidar', 'minisearch', 'yaml'];

export interface Judged extends Result {
  ratio: number | undefined;
  verdict: 'goal' | 'reached' | 'missed' | 'not measured' | undefined;
}

export interface Report {
  corpus: { files: number; bytes: number; flat: boolean };
  machine: ReturnType<typeof thisMachine>;
  peers: Peer[];
  results: Judged[];
  doors?: DoorTimes;
  failures: { row: string; message: string }[];
  seconds: number;
}

export function judged(result: Result): Judged {
  const { crewfold, peer, target } = result;
  const ratio = peer.value === undefined ? undefined : crewfold / peer.value;
  const value = target?.absolute ? crewfold : ratio;
  if (!target) return { ...result, ratio, verdict: undefined };
  if (value === undefined) return { ...result, ratio, verdict: 'not measured' };
  const verdict = value <= target.goal ? 'goal' : value <= target.must ? 'reached' : 'missed';
  return { ...result, ratio, verdict };
}

export function thisMachine() {
  return {
    processor: cpus()[0]?.model ?? 'unknown',
    cores: availableParallelism(),
    memory: totalmem(),
    system: `${type()} ${release()} ${machine()}`,
    node: process.versions.node,
    load: loadavg()[0] ?? 0,
    isolated: isIsolated(),
  };
}

export const baselinePackages = (): Peer[] =>
  BASELINE_PACKAGES.map((name) => {
    const manifest = readFileSync(join(REPOSITORY, 'node_modules', name, 'package.json'), 'utf8');
    return { name, version: JSON.parse(manifest).version };
  });
