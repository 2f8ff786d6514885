import type { Diagnostic } from '../diagnostic.ts';
import { codeOf, messageOf } from '../errors.ts';
import type { Version } from './content.ts';
import type { Entry, FileStore, StoredFile } from './file-store.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { foldersAbove, isWithin, pathFault, pathIn } from './paths.ts';

/** What is at a path: a file, nothing, or something that Crewfold leaves alone. */
export type Sighting = StoredFile | undefined | 'left-out';

const LEFT_ALONE = 'It stays as it is, and is not read, synced or committed.';
const decoder = new TextDecoder();

/** Looks at the folder through its ignore rules, and remembers what it had to leave out, and why. */
export class Survey {
  readonly rules = new IgnoreRules();
  private readonly obstacles = new Map<string, Diagnostic>();

  constructor(
    private readonly store: FileStore,
    private readonly known: ReadonlyMap<string, Version>,
  ) {}

  diagnostics(): Diagnostic[] {
    return [...this.obstacles.values()];
  }

  leavesOut(path: string): boolean {
    return this.excludes(path) || this.obstacles.has(path);
  }

  /** Why nothing can be written at `path`, if nothing can. */
  refusal(path: string): string | undefined {
    const obstacle = [...foldersAbove(path), path].map((at) => this.obstacles.get(at)).find(Boolean);
    if (obstacle) return obstacle.message;
    return this.rules.ignores(path) ? `${path} is an ignored path, so it is not read or written.` : undefined;
  }

  /** `not-yet` is for a large file that is still being read. */
  async look(path: string): Promise<Sighting | 'not-yet'> {
    if (this.excludes(path)) return 'left-out';
    this.obstacles.delete(path);
    try {
      const entry = await this.store.stat(path);
      if (entry?.kind === 'file') return this.withMode(path, await this.store.read(path));
      return entry && this.obstructs(path, entry) ? 'left-out' : undefined;
    } catch (error) {
      if (codeOf(error) === 'still-reading') return 'not-yet';
      this.leaveOut(path, codeOf(error) ?? 'disk-error', messageOf(error));
      return 'left-out';
    }
  }

  /** Every file below `folder` that is not ignored, with its stamp. Reads the ignore files on the way. */
  async walk(folder: string, found = new Map<string, string>()): Promise<Map<string, string>> {
    for (const path of this.obstacles.keys()) if (isWithin(folder, path)) this.obstacles.delete(path);
    if (folder === '' || !this.rules.ignores(folder, true)) await this.descend(folder, found);
    return found;
  }

  async readGitignore(folder: string): Promise<void> {
    const file = await this.store.read(pathIn(folder, '.gitignore'));
    this.rules.setGitignore(folder, file && decoder.decode(file.bytes));
  }

  private async descend(folder: string, found: Map<string, string>): Promise<void> {
    let entries: Map<string, Entry>;
    try {
      entries = await this.store.list(folder);
      await this.readGitignore(folder);
    } catch (error) {
      if (folder === '') throw error;
      return this.leaveOut(folder, codeOf(error) ?? 'disk-error', messageOf(error));
    }
    const isRepository = folder !== '' && entries.has('.git');
    this.rules.setRepository(folder, isRepository);
    if (isRepository) return this.leaveOut(folder, 'nested-repository', `${folder} is a git repository.`);

    for (const [name, entry] of entries) {
      const path = pathIn(folder, name);
      if (this.rules.ignoresEntry(path, entry.kind === 'folder') || this.obstructs(path, entry)) continue;
      if (entry.kind === 'folder') await this.descend(path, found);
      else found.set(path, entry.stamp);
    }
  }

  /** A disk that cannot hold the executable bit does not take it away either. */
  private withMode(path: string, file: StoredFile | undefined): StoredFile | undefined {
    if (!file || !this.store.lacksModes) return file;
    return { ...file, executable: this.known.get(path)?.executable ?? false };
  }

  private excludes(path: string): boolean {
    if (this.rules.ignores(path) || pathFault(path)) return true;
    return this.obstacles.size > 0 && foldersAbove(path).some((folder) => this.obstacles.has(folder));
  }

  private obstructs(path: string, { kind }: Entry): boolean {
    const fault = pathFault(path);
    if (fault) this.leaveOut(path, 'bad-path', `${path} cannot be used: ${fault}.`);
    else if (kind === 'link') this.leaveOut(path, 'link', `${path} is a link, and links are not followed.`);
    else if (kind === 'other')
      this.leaveOut(path, 'not-a-file', `${path} is no plain file with a UTF-8 name.`);
    else return false;
    return true;
  }

  private leaveOut(path: string, code: string, cause: string): void {
    const severity = code === 'nested-repository' || code === 'link' ? 'warning' : 'error';
    this.obstacles.set(path, { path, line: 1, severity, code, message: `${cause} ${LEFT_ALONE}` });
  }
}
