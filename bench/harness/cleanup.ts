import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const lastActs = new Set<() => void>();
const deferred: (() => unknown)[] = [];

/** Newest first, so that a process is gone before the folder that it writes in. */
export function cleanUpOnExit(): void {
  process.on('exit', () => {
    for (const act of [...lastActs].reverse()) act();
  });
  for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Runs however the benchmark ends. Returns a way to call it off. */
export function atExit(act: () => void): () => void {
  lastActs.add(act);
  return () => lastActs.delete(act);
}

export function tempFolder(parent = tmpdir()): string {
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, 'crewfold-bench-'));
  atExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Nothing that one row started may use the processor during the next. */
export function afterRow(stop: () => unknown): void {
  deferred.push(stop);
}

export async function endRow(): Promise<void> {
  for (let stop = deferred.pop(); stop; stop = deferred.pop()) await stop();
}
