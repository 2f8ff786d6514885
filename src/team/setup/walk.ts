import type { Stats } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { type Content, contentOf } from '../../engine/files/content.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import { IgnoreRules } from '../../engine/files/ignore-rules.ts';
import { pathFault } from '../../engine/files/paths.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../../engine/limits.ts';

const IGNORED = 'It is an ignored file, such as a key, a backup or a repository.';

/** An import is one change, and so is held in memory. */
export interface Most {
  entries: number;
  bytes: number;
}

export interface Source {
  /** By their paths in the source, in order. */
  files: Map<string, Content>;
  skipped: { from: string; reason: string }[];
}

export function tooLarge({ entries, bytes }: Most): CrewfoldError {
  const message = `One import can take ${entries.toLocaleString('en')} files and ${inMebibytes(bytes)}. Nothing was imported; import a part at a time.`;
  return new CrewfoldError('usage', 'import-too-large', message);
}

/** Reads files below a folder. It follows only links that stay in `bounds`, and says why it left anything out. */
export class Walk implements Source {
  readonly files = new Map<string, Content>();
  readonly skipped: Source['skipped'] = [];
  private readonly rules = new IgnoreRules();
  private readonly used = { entries: 0, bytes: 0 };

  constructor(
    private readonly bounds: string,
    private readonly most: Most,
    /** The caller's own reason to leave something unread. */
    private readonly unwanted?: (path: string, isFolder: boolean) => string | undefined,
  ) {}

  /** `above` has the real places of the folders on the way here. */
  async take(location: string, path: string, above: string[]): Promise<void> {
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
    this.count('entries', names.length);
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
    const unwanted = this.unwanted?.(path, stats.isDirectory());
    if (unwanted) return unwanted;
    if (!stats.isFile()) return stats.isDirectory() ? undefined : 'It is no plain file.';
    return stats.size > MAX_FILE_BYTES
      ? `It is ${inMebibytes(stats.size)}, and a file can have ${inMebibytes(MAX_FILE_BYTES)}.`
      : undefined;
  }

  private count(what: keyof Most, amount: number): void {
    this.used[what] += amount;
    if (this.used[what] > this.most[what]) throw tooLarge(this.most);
  }
}
