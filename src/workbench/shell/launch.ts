import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ProcessTree } from '../../brains/cli/process-tree.ts';
import type { Command } from '../../brains/cli/programs.ts';
import type { Environment } from '../../brains/settings.ts';
import { MOST_BYTES, Output } from './output.ts';

const LINGER_MS = 1000;
/** A timer with a longer delay fires at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** Node's pipes are sockets, which Linux does not open as /dev/stderr. No program is taken from the work's PATH. */
const THROUGH_PIPE = `pipe=$1; shift; command -p rm -f "$pipe"; command -p mkfifo "$pipe" || exit
  (command -p cat "$pipe" &); exec "$@" >"$pipe" 2>&1`;

export interface Outcome {
  /** A `flood` is more output than any use needs. */
  end: 'exit' | 'timeout' | 'flood';
  /** As a shell gives it. Only if it ended by itself. */
  code: number | undefined;
  /** Its start and its end, from both streams. */
  output: string;
}

export interface Launch {
  cwd: string;
  env: Environment;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** The program's one child is the first process of a namespace. */
  isIsolated: boolean;
  /** A folder of the hub's, which is removed if the hub is killed. */
  scratch: string;
}

/** Runs a program to its end, or stops it. Either way its process group is gone afterwards. */
export async function launch(command: Command, options: Launch): Promise<Outcome> {
  const { cwd, env, signal, scratch } = options;
  signal.throwIfAborted();
  const piped: Command = ['/bin/sh', '-c', THROUGH_PIPE, 'sh', join(scratch, 'output'), ...command];
  const tree = new ProcessTree(process.platform === 'linux' ? piped : command, { cwd, env }, scratch);
  const { child } = tree;
  const drained = once(child, 'close').catch(() => {});
  const output = new Output();
  const done = new AbortController();
  child.stdin.end();
  const end = await new Promise<Outcome['end'] | 'abort'>((resolve) => {
    const collect = (chunk: Buffer) => (output.bytes > MOST_BYTES ? resolve('flood') : output.add(chunk));
    for (const stream of [child.stdout, child.stderr]) stream.on('data', collect);
    signal.addEventListener('abort', () => resolve('abort'), { signal: done.signal });
    delay(Math.min(options.timeoutSeconds * 1000, LONGEST_MS), 'timeout' as const, done).then(
      resolve,
      () => {},
    );
    void tree.exited.then(() => resolve('exit'));
  });
  done.abort();
  const isEnding = end === 'exit' || (options.isIsolated && (await killNamespace(child.pid)));
  // A process that it left behind may hold its output open.
  if (isEnding) await Promise.race([drained, delay(LINGER_MS, undefined, { ref: false })]);
  await tree.end();
  if (end === 'abort') throw signal.reason;
  if (!child.pid) throw new Error(`${command[0]} ${(await tree.exited).how}.`);
  const code = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? undefined);
  return { end, code: end === 'exit' ? code : undefined, output: output.text };
}

/** Ended this way, the sandbox's own program exits only when the last process in it has gone. */
async function killNamespace(pid: number | undefined): Promise<boolean> {
  try {
    const first = Number.parseInt(await readFile(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10);
    return first > 0 && process.kill(first, 'SIGKILL');
  } catch {
    return false;
  }
}
