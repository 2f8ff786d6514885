import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Environment } from '../settings.ts';
import type { Command } from './programs.ts';

const IS_WINDOWS = process.platform === 'win32';
const SYSTEM = { PATH: '/usr/bin:/bin' };
/** Enough to finish writing a refreshed login. */
const GRACE_MS = 1500;
/** Its input closes when the hub dies, however that happens. */
const WATCHDOG = 'read _; kill -s KILL -- "-$1"; rm -rf -- "$2"';

/** How a program ended: by a signal, or else as said in words. */
export type Exit = { signal: string; how?: undefined } | { how: string; signal?: undefined };

/** A program in a process group of its own, which outlives neither `end` nor the hub. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  private readonly watchdog;

  /** `scratch` is removed if the hub is killed. */
  constructor([program, ...args]: Command, options: { cwd: string; env: Environment }, scratch: string) {
    this.child = spawn(program, args, { ...options, detached: !IS_WINDOWS, windowsHide: true });
    this.child.stdin.on('error', () => {});
    this.exited = once(this.child, 'exit').then(
      ([code, signal]) => (signal ? { signal } : { how: `exit code ${code}` }),
      (error) => ({ how: `could not be started: ${error.code}` }),
    );
    if (IS_WINDOWS || !this.child.pid) return;
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'crewfold-watchdog', String(this.child.pid), scratch], {
      env: SYSTEM,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', () => {});
  }

  async end(): Promise<void> {
    const { child, watchdog } = this;
    const { pid } = child;
    if (!pid) return;
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (IS_WINDOWS) {
      if (isRunning) await promisify(execFile)('taskkill', ['/pid', String(pid), '/t', '/f']).catch(() => {});
    } else {
      const targets = [-pid, ...(isRunning ? await descendantsOf(pid) : [])];
      child.stdin.end();
      signalAll(targets, 'SIGTERM');
      await Promise.race([this.exited, delay(GRACE_MS, undefined, { ref: false })]);
      signalAll(targets, 'SIGKILL');
    }
    await this.exited;
    for (const stream of child.stdio) stream?.destroy();
    if (watchdog?.kill('SIGKILL')) await once(watchdog, 'exit');
  }
}

/** Finds those that have left the group too. */
async function descendantsOf(root: number): Promise<number[]> {
  const listing = promisify(execFile)('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { env: SYSTEM });
  const { stdout } = await listing.catch(() => ({ stdout: '' }));
  const pairs = [...stdout.matchAll(/(\d+) +(\d+)/g)].map(
    ([, pid, parent]) => [Number(pid), Number(parent)] as const,
  );
  const found = new Set([root]);
  for (const member of found) for (const [pid, parent] of pairs) if (parent === member) found.add(pid);
  return [...found].slice(1);
}

function signalAll(targets: number[], signal: NodeJS.Signals): void {
  for (const target of targets) {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already.
    }
  }
}
