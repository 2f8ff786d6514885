import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { isIn, isInAny } from '../paths.ts';
import { SYSTEM_PATH } from '../sandbox/sandbox.ts';

const SYSTEM = { PATH: SYSTEM_PATH.join(':') };
/** Without a namespace, a process that has left its group is known by the mark in its environment. */
const END_STRAYS = `ps axeww -o pid= -o command= | grep "CREWFOLD_WORK[=]$1" |
  while read -r pid _; do kill -s KILL "$pid"; done; :`;
/** Its input closes when the hub dies, however that happens. Some caches are made read-only. */
const JANITOR = `read _; if [ -n "$1" ]; then ${END_STRAYS}; fi; chmod -R u+rwX "$2"; rm -rf -- "$2"`;

/** The HOME and the temporary folder of one piece of work. They outlive neither it nor the hub. */
export class Quarters {
  private readonly top = realpathSync(mkdtempSync(join(tmpdir(), 'crewfold-work-')));
  readonly home = this.made('home');
  readonly temp = this.made('tmp');
  /** Never shown to a command. */
  readonly spare = this.made('spare');
  /** For the environment of commands that no namespace holds. */
  readonly mark: string | undefined;
  private readonly janitor;
  private readonly swept;

  constructor(isIsolated: boolean) {
    this.mark = isIsolated ? undefined : randomUUID();
    this.janitor = spawn('/bin/sh', ['-c', JANITOR, 'crewfold-janitor', this.mark ?? '', this.top], {
      ...{ env: SYSTEM, cwd: '/', detached: true },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.janitor.stdin.on('error', () => {});
    this.swept = once(this.janitor, 'exit').catch(() => {});
  }

  /** Toolchains look for themselves in HOME, and git for the name to commit under. */
  furnish(realHome: string, toolchains: string[], author: { name: string; email: string }): void {
    const inHome = toolchains.filter((path) => isIn(path, realHome));
    for (const path of inHome.filter((it) => !isInAny(dirname(it), inHome))) {
      const link = join(this.home, relative(realHome, path));
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(path, link);
    }
    const fields = Object.entries(author).map(([key, value]) => `\t${key} = ${JSON.stringify(value)}\n`);
    writeFileSync(join(this.home, '.gitconfig'), `[user]\n${fields.join('')}`, { flag: 'wx' });
  }

  async endStrays(): Promise<void> {
    if (!this.mark) return;
    const args = ['-c', END_STRAYS, 'crewfold-janitor', this.mark];
    await promisify(execFile)('/bin/sh', args, { env: SYSTEM }).catch(() => {});
  }

  async close(): Promise<void> {
    this.janitor.stdin.end();
    await this.swept;
    await rm(this.top, { recursive: true, force: true });
  }

  private made(name: string): string {
    mkdirSync(join(this.top, name));
    return join(this.top, name);
  }
}
