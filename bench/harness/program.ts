import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { afterRow, atExit } from './cleanup.ts';

const STOP_MS = 20_000;
const OUTPUT_MS = 300_000;

export interface Setting {
  /** The whole environment: nothing of the caller's, such as an API key, is passed on. */
  env: Record<string, string>;
  cwd?: string;
}

/** A child process that ends with its row at the latest, and takes its own children with it. */
export class Program {
  readonly ended: Promise<number | null>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly events = new EventEmitter();
  private stdout = '';
  private stderr = '';
  private running = true;

  constructor(
    private readonly command: readonly [string, ...string[]],
    setting: Setting,
  ) {
    this.child = spawn(command[0], command.slice(1), { ...setting, detached: true });
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] += text;
        this.events.emit('news');
      });
    }
    this.child.stdin.on('error', () => {});
    this.child.on('error', (error) => {
      this.stderr += error.message;
    });
    const forget = atExit(() => this.signal('SIGKILL'));
    this.ended = new Promise((resolve) =>
      this.child.on('close', (code) => {
        this.running = false;
        forget();
        this.events.emit('news');
        resolve(code);
      }),
    );
    afterRow(() => this.stop());
  }

  send(text: string): void {
    this.child.stdin.write(text);
  }

  /** Waits until the output matches, and consumes it. Returns the pattern's first group. */
  async prints(pattern: RegExp): Promise<string> {
    const signal = AbortSignal.timeout(OUTPUT_MS);
    for (;;) {
      const match = pattern.exec(this.stdout);
      if (match) {
        this.stdout = this.stdout.slice(match.index + match[0].length);
        return match[1] ?? '';
      }
      this.requireRunning();
      await once(this.events, 'news', { signal });
    }
  }

  /** Waits for the end, which must be a success. */
  async output(): Promise<string> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.signal('SIGKILL'), OUTPUT_MS);
    const code = await this.ended;
    clearTimeout(timer);
    if (code !== 0) throw this.failure(`exited with ${code}`);
    return this.stdout;
  }

  requireRunning(): void {
    if (!this.running) throw this.failure('ended early');
  }

  async residentBytes(): Promise<number> {
    this.requireRunning();
    return 1024 * Number(await run(['ps', '-o', 'rss=', '-p', String(this.child.pid)]));
  }

  async stop(): Promise<void> {
    this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), STOP_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private signal(signal: NodeJS.Signals): void {
    if (!this.running || !this.child.pid) return;
    try {
      process.kill(-this.child.pid, signal);
    } catch {
      // It has ended, and `close` is on its way.
    }
  }

  private failure(how: string): Error {
    return new Error(`${this.command.join(' ')} ${how}: ${(this.stderr || this.stdout).slice(-1000).trim()}`);
  }
}

export const withPath = (env: Record<string, string> = {}): Setting => ({
  env: { PATH: process.env.PATH ?? '', ...env },
});

export const run = (command: readonly [string, ...string[]], setting = withPath()): Promise<string> =>
  new Program(command, setting).output();

/** Otherwise the next flush that is timed would pay for files that were written before it. */
export const flushDisks = () => run(['sync']);
