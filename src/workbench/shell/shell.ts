import type { Command } from '../../brains/cli/programs.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { GitGuard } from '../git/guard.ts';
import { gitSettings } from '../git/settings.ts';
import { entryAt, realPath } from '../paths.ts';
import { type PrivatePlaces, privatePlaces } from '../private-places.ts';
import { type Place, type Sandbox, systemProgram } from '../sandbox/sandbox.ts';
import { type Toolchains, toolchainsOf } from '../sandbox/toolchains.ts';
import { confined, unconfined } from '../sandbox/view.ts';
import type { Site } from '../workbench.ts';
import { environmentFor, type Reach } from './environment.ts';
import { launch, type Outcome } from './launch.ts';
import { Quarters } from './quarters.ts';

/** Linux passes no longer argument to a program than 128 KiB. */
const LONGEST_BYTES = 100_000;
/** The first process of a namespace ignores signals, so the command is its child. */
const FIRST = '"$@" 2>&1; exit $?';

export interface Order {
  command: string;
  reach: Reach;
  timeoutSeconds: number;
  signal: AbortSignal;
}

interface Setting {
  kept: PrivatePlaces;
  quarters: Quarters;
  toolchains: Toolchains;
}

/** Runs the commands of one piece of work, one at a time, each in a new sandbox. */
export class Shell {
  private setting: Promise<Setting> | undefined;

  /** Without a guard, the roots are read-only. */
  constructor(
    private readonly site: Site,
    readonly sandbox: Sandbox | undefined,
    readonly roots: readonly string[],
    private readonly guard: GitGuard | undefined,
  ) {}

  async run({ command, reach, timeoutSeconds, signal }: Order): Promise<Outcome & { setAside: string[] }> {
    this.check(command);
    this.setting ??= this.prepare();
    const setting = await this.setting;
    const { kept, quarters, toolchains } = setting;
    const { sandbox, guard, site } = this;
    const isIsolated = !!sandbox?.isolates;
    const [temp, home] = isIsolated ? ['/tmp', '/run/home'] : [quarters.temp, quarters.home];
    const own = reach === 'outside' ? { HOME: kept.home } : { HOME: home, TMPDIR: temp };
    const env = environmentFor(site.env, reach, {
      ...own,
      PATH: toolchains.path,
      CREWFOLD_WORK: quarters.mark,
    });

    // The user's yes to `git push` is none to a hook that a file tool has written since the last command.
    const earlier = reach === 'outside' ? ((await guard?.sweep()) ?? []) : [];
    const work = (await guard?.places()) ?? this.roots.map((path): Place => ({ path, access: 'read' }));
    const shown = (path: string, from: string): Place => ({
      path,
      access: 'write',
      ...(isIsolated && { from }),
    });
    const places =
      reach === 'outside'
        ? unconfined(
            kept,
            work.filter(({ path }) => this.roots.includes(path)),
          )
        : confined(kept, [
            ...toolchains.places,
            shown(temp, quarters.temp),
            shown(home, quarters.home),
            ...work,
          ]);
    const view = { places, cwd: this.roots[0] ?? temp, network: reach !== 'folder' };
    const [sh = '/bin/sh', bash = sh] = ['sh', 'bash'].map((name) => systemProgram(name, site.env));
    const plain: Command = [sh, '-c', FIRST, 'sh', bash, '-c', command];

    const cwd = this.roots[0] ?? quarters.temp;
    const options = { cwd, env, timeoutSeconds, signal, isIsolated, scratch: quarters.spare };
    const outcome = await launch(sandbox?.wrap(view, plain, quarters.spare) ?? plain, options).finally(() =>
      quarters.endStrays(),
    );
    return { ...outcome, setAside: [...earlier, ...((await guard?.sweep()) ?? [])] };
  }

  /** Throws for a command that cannot be run, before anyone is asked about it. */
  check(command: string): void {
    const refuse = (message: string) => new CrewfoldError('failed', 'bad-command', message);
    if (command.includes('\0')) throw refuse('A command cannot hold a NUL character.');
    if (Buffer.byteLength(command) > LONGEST_BYTES)
      throw refuse(`A command has at most ${LONGEST_BYTES} bytes. Put the script in a file.`);
    const gone = this.roots.find((root) => realPath(root) !== root || !entryAt(root)?.isDirectory());
    if (gone) throw new CrewfoldError('not-found', 'no-folder', `The folder ${gone} was moved or removed.`);
  }

  async close(): Promise<void> {
    const setting = await this.setting?.catch(() => undefined);
    await setting?.quarters.close();
    await this.guard?.sweep();
  }

  private async prepare(): Promise<Setting> {
    const { site, sandbox, roots } = this;
    const kept = privatePlaces(site);
    const toolchains = toolchainsOf(site.env, kept, roots);
    const user = new Map(await gitSettings(site.env, ['--global', '--includes'], '^user[.](name|email)$'));
    const author = {
      name: user.get('user.name') ?? 'Crewfold',
      email: user.get('user.email') ?? 'crewfold@localhost',
    };
    const quarters = new Quarters(!!sandbox?.isolates);
    try {
      quarters.furnish(kept.home, [...new Set(toolchains.places.map(({ path }) => path))], author);
    } catch (error) {
      await quarters.close();
      throw error;
    }
    return { kept, quarters, toolchains };
  }
}
