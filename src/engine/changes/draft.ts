import { CrewfoldError } from '../errors.ts';
import { bytesOf, type Content, contentOf, sameVersion } from '../files/content.ts';
import { checkedPath, foldersAbove, isWithin } from '../files/paths.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../limits.ts';
import { StateBatch } from '../state/state-store.ts';
import type { Draft, FileChange } from './change.ts';
import type { Ledger } from './ledger.ts';

interface Write {
  bytes: Uint8Array;
  executable?: boolean;
  from?: string;
}

export interface DraftSource {
  /** The file as it is now, after taking in any save to it. */
  current(path: string): Promise<Content | undefined>;
  refusal(path: string): string | undefined;
}

export class FolderDraft implements Draft {
  readonly batch = new StateBatch();
  private readonly writes = new Map<string, Write | undefined>();
  /** Every folder that has been written into. */
  private readonly folders = new Set<string>();
  private readonly befores = new Map<string, Content | undefined>();

  constructor(
    private readonly source: DraftSource,
    private readonly ledger: Ledger,
  ) {}

  async read(path: string): Promise<Content | undefined> {
    const before = await this.before(checkedPath(path));
    if (!this.writes.has(path)) return before;
    const write = this.writes.get(path);
    if (!write) return undefined;
    const { bytes, executable = before?.executable ?? false } = write;
    return contentOf(bytes, executable);
  }

  write(path: string, data: Uint8Array | string, options: Omit<Write, 'bytes'> = {}): void {
    const bytes = typeof data === 'string' ? bytesOf(data) : data;
    if (bytes.length > MAX_FILE_BYTES) {
      const message = `Cannot write ${path}: a file can have at most ${inMebibytes(MAX_FILE_BYTES)}.`;
      throw new CrewfoldError('failed', 'file-too-large', message);
    }
    this.writes.set(checkedPath(path), { bytes, ...options });
    for (const folder of foldersAbove(path)) this.folders.add(folder);
  }

  remove(path: string): void {
    this.writes.set(checkedPath(path), undefined);
  }

  isFolder(path: string): boolean {
    const below = (at: string) => at !== path && isWithin(path, at) && this.exists(at);
    return (
      this.ledger.pathsWithin(path).some(below) ||
      (this.folders.has(path) && [...this.writes.keys()].some(below))
    );
  }

  /** What the draft changes. Throws if the folder cannot hold the result. */
  async files(): Promise<FileChange[]> {
    const files: FileChange[] = [];
    for (const [path, write] of this.writes) {
      const after = await this.read(path);
      const before = await this.before(path);
      const refusal = after && this.source.refusal(path);
      if (refusal) throw new CrewfoldError('failed', 'left-out', refusal);
      if (!sameVersion(before, after)) files.push({ path, before, after, from: write?.from });
    }
    const removed = new Set(files.flatMap(({ path, after }) => (after ? [] : [path])));
    for (const { path, before, after } of files) if (after && !before) this.checkRoom(path);
    // A path that something else has taken over was edited, not renamed.
    return files.map((file) =>
      file.from && (file.before || !removed.has(file.from)) ? { ...file, from: undefined } : file,
    );
  }

  /** Read once, so that the base of a write is the version that the work saw. */
  private async before(path: string): Promise<Content | undefined> {
    if (!this.befores.has(path)) this.befores.set(path, await this.source.current(path));
    return this.befores.get(path);
  }

  private exists(path: string): boolean {
    return this.writes.has(path) ? Boolean(this.writes.get(path)) : this.ledger.files.has(path);
  }

  private checkRoom(path: string): void {
    if (!this.isFolder(path) && !foldersAbove(path).some((above) => this.exists(above))) return;
    const message = `Cannot write ${path}: a file and a folder would need the same name.`;
    throw new CrewfoldError('conflict', 'path-taken', message);
  }
}
