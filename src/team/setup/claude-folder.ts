import type { Stats } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { type Content, contentOf } from '../../engine/files/content.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import { IgnoreRules } from '../../engine/files/ignore-rules.ts';
import { pathFault } from '../../engine/files/paths.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../../engine/limits.ts';

/** An import is one change, and so is held in memory. */
const MOST = { entries: 20_000, bytes: 256 * 1024 * 1024 };
const IGNORED = 'It is an ignored file, such as a key, a backup or a repository.';

export interface Source {
  /** By their paths from the `.claude` folder, in order. */
  files: Map<string, Content>;
  skipped: { from: string; reason: string }[];
}

const statOf = (location: string) => stat(location).catch(() => undefined);

/** Reads `agents/` and `skills/` of a `.claude` folder, or of a project's. It follows only links that stay in `given`. */
export async function readClaudeFolder(given: string): Promise<Source> {
  const bounds = await realpath(given).catch((error) => {
    if (codeOf(error) !== 'ENOENT') throw diskError('read', given, error);
    throw new CrewfoldError('not-found', 'no-folder', `There is no folder ${given}.`);
  });
  const inner = join(bounds, '.claude');
  const root = (await statOf(inner))?.isDirectory() ? inner : bounds;
  const names = await readdir(root).catch((error) => {
    throw codeOf(error) === 'ENOTDIR'
      ? new CrewfoldError('usage', 'no-folder', `${given} is not a folder.`)
      : diskError('read', root, error);
  });
  const kinds = names.filter((name) => /^(agents|skills)$/i.test(name)).sort();
  if (kinds.length === 0) {
    const message = `${given} has no agents/ or skills/, in itself or in .claude/. Give a .claude folder, or the project that has one.`;
    throw new CrewfoldError('not-found', 'nothing-to-import', message);
  }
  const walk = new Walk(bounds);
  for (const name of kinds) await walk.take(join(root, name), name, []);
  return walk;
}

class Walk implements Source {
  readonly files = new Map<string, Content>();
  readonly skipped: Source['skipped'] = [];
  private readonly rules = new IgnoreRules();
  private readonly used = { entries: 0, bytes: 0 };

  constructor(private readonly bounds: string) {}

  /** `above` has the real places of the folders on the way here. */
  async take(location: string, path: string, above: string[]): Promise<void> {
    this.count('entries', 1);
    try {
      const real = await realpath(location);
      const stats = await stat(real);
      const reason = this.reasonToSkip(path, real, stats, above);
      if (reason) this.skipped.push({ from: path, reason });
      else if (stats.isDirectory()) await this.enter(real, path, [...above, real]);
      else {
        this.count('bytes', stats.size);
        this.files.set(path, contentOf(await readFile(real), (stats.mode & 0o100) !== 0));
      }
    } catch (error) {
      if (error instanceof CrewfoldError) throw error;
      const isBroken = ['ENOENT', 'ELOOP'].includes(codeOf(error) ?? '');
      this.skipped.push({
        from: path,
        reason: isBroken ? 'It is a link that leads nowhere.' : diskError('read', 'it', error).message,
      });
    }
  }

  private async enter(real: string, path: string, above: string[]): Promise<void> {
    const names = (await readdir(real)).sort();
    // A skill's own .gitignore is copied too, and would hide these files once they are in the data folder.
    if (names.includes('.gitignore')) await this.take(join(real, '.gitignore'), `${path}/.gitignore`, above);
    const gitignore = above.length > 1 ? this.files.get(`${path}/.gitignore`) : undefined;
    this.rules.setGitignore(path, gitignore && new TextDecoder().decode(gitignore.bytes));
    for (const name of names)
      if (name !== '.gitignore') await this.take(join(real, name), `${path}/${name}`, above);
  }

  private reasonToSkip(path: string, real: string, stats: Stats, above: string[]): string | undefined {
    const inside = relative(this.bounds, real);
    if (inside.split(sep)[0] === '..' || isAbsolute(inside))
      return 'It is a link that leads out of the folder.';
    if (above.some((folder) => folder === real || folder.startsWith(real + sep)))
      return 'It is a link to a folder that it lies in.';
    const isIgnored = this.rules.ignoresEntry(path, stats.isDirectory());
    if (isIgnored || inside.split(sep).some((name) => this.rules.ignoresEntry(name, false))) return IGNORED;
    if (pathFault(path)) return `Its name cannot be used: ${pathFault(path)}.`;
    if (!stats.isFile()) return stats.isDirectory() ? undefined : 'It is no plain file.';
    return stats.size > MAX_FILE_BYTES
      ? `It is ${inMebibytes(stats.size)}, and a file can have ${inMebibytes(MAX_FILE_BYTES)}.`
      : undefined;
  }

  private count(what: keyof typeof MOST, amount: number): void {
    this.used[what] += amount;
    if (this.used[what] <= MOST[what]) return;
    const message = `One import can take 20,000 files and ${inMebibytes(MOST.bytes)}. Nothing was imported; import a part at a time.`;
    throw new CrewfoldError('usage', 'import-too-large', message);
  }
}
