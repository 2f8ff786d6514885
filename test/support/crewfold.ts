import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { startModelServer } from './model-server.ts';
import { tempFolder, writeFiles } from './temp.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  child: ChildProcess;
  output: Outcome;
  ended: Promise<Outcome>;
}

/** A data folder and the built command, with an empty HOME and a PATH that has nothing on it, not even git. */
export class TestDevice {
  readonly home = tempFolder();
  root = join(this.home, 'team');
  readonly env: Record<string, string> = { HOME: this.home, PATH: '', TZ: 'UTC' };
  /** A command that becomes the one after it, such as `nsenter`. */
  launcher: string[] = [];
  /** What every command reads from standard input. */
  input = '';

  constructor(files: Record<string, string | Uint8Array> = {}) {
    mkdirSync(this.root);
    this.write(files);
  }

  write(files: Record<string, string | Uint8Array>): void {
    writeFiles(this.root, files);
  }

  path(path: string): string {
    return join(this.root, path);
  }

  read(path: string): string | undefined {
    return existsSync(this.path(path)) ? readFileSync(this.path(path), 'utf8') : undefined;
  }

  start(...args: string[]): Running {
    const [program = '', ...rest] = [...this.launcher, process.execPath, CLI, '--data', this.root, ...args];
    const child = spawn(program, rest, {
      env: this.env,
      cwd: this.home,
    });
    const output: Outcome = { code: null, stdout: '', stderr: '' };
    child.stdin.on('error', () => {}).end(this.input);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = once(child, 'close').then(([code]) => Object.assign(output, { code }));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await ended;
    });
    return { child, output, ended };
  }

  run(...args: string[]): Promise<Outcome> {
    return this.start(...args).ended;
  }

  /** Runs a command that must succeed. */
  async json(...args: string[]) {
    const { code, stdout, stderr } = await this.run('--json', ...args);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  async serve(...flags: string[]) {
    const running = this.start('serve', '--port', '0', ...flags);
    await expect
      .poll(() => running.output.stdout.includes('\n') || running.child.exitCode !== null)
      .toBe(true);
    const origin = /^ready (\S+)$/m.exec(running.output.stdout)?.[1];
    if (!origin) throw new Error(running.output.stderr);
    const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
      running.child.kill(signal);
      return running.ended;
    };
    return { ...running, origin, stop };
  }

  async addBrain(
    script: Parameters<typeof startModelServer>[0],
    kind = 'openai-compatible',
    ...flags: string[]
  ) {
    const server = await startModelServer(script);
    onTestFinished(() => server.close());
    await this.json(
      'brain',
      'add',
      'test',
      '--kind',
      kind,
      '--url',
      server.url,
      '--model',
      'scripted',
      ...flags,
    );
    return server;
  }

  async joinedBy(other = new TestDevice()): Promise<TestDevice> {
    await other.json('join', (await this.json('pair')).url);
    return other;
  }

  git(...args: string[]): string {
    const env = { HOME: this.home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.invalid'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.root,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  expectCleanRepository(): void {
    this.git('fsck', '--strict');
    expect(this.git('status', '--porcelain')).toBe('');
  }
}

export async function newTeam(files: Record<string, string | Uint8Array> = {}): Promise<TestDevice> {
  const device = new TestDevice(files);
  await device.json('init');
  return device;
}
