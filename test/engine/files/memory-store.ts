import { CrewfoldError } from '../../../src/engine/errors.ts';
import { type Content, contentOf } from '../../../src/engine/files/content.ts';
import type {
  Entry,
  FileStore,
  StagedWrite,
  StoredFile,
  Watch,
  WatchListener,
} from '../../../src/engine/files/file-store.ts';
import { checkedPath, foldersAbove, isWithin, pathIn } from '../../../src/engine/files/paths.ts';

const FOLDER: Entry = { kind: 'folder', size: 0, stamp: '' };
const entryOf = ({ bytes, stamp }: StoredFile): Entry => ({ kind: 'file', size: bytes.length, stamp });

/**
 * The in-memory side of the file port. A folder lasts as long as it holds a file. With `foldsCase`, a name keeps
 * the spelling that it was made with and is found under any letter case, NFC or NFD, as on macOS.
 */
export class MemoryStore implements FileStore {
  private readonly stored = new Map<string, StoredFile>();
  private readonly listeners = new Set<WatchListener>();
  private stamps = 0;

  constructor(private readonly options: { foldsCase?: boolean } = {}) {}

  /** Every file, with each byte as one character. */
  files(): Record<string, string> {
    const paths = this.within('').sort();
    return Object.fromEntries(
      paths.map((path) => [path, Buffer.from(this.stored.get(path)?.bytes ?? []).toString('latin1')]),
    );
  }

  /** Saves a file, as a user would. */
  write(path: string, data: string | Uint8Array, executable?: boolean): void {
    const spelled = this.spelled(path);
    this.put(spelled, contentOf(data, executable ?? this.stored.get(spelled)?.executable));
  }

  /** Renames a file or a folder, as a user would. The last name takes the spelling given. */
  move(from: string, to: string): void {
    const source = this.spelled(from);
    const moved = [...this.stored].filter(([path]) => isWithin(source, path));
    for (const [path] of moved) this.stored.delete(path);
    const target = this.spelled(to);
    try {
      for (const [path] of moved) this.checkRoom(target + path.slice(source.length));
    } catch (error) {
      for (const [path, file] of moved) this.stored.set(path, file);
      throw error;
    }
    for (const [path, file] of moved) this.set(target + path.slice(source.length), file);
    this.hint(source);
    this.hint(target);
  }

  /** Deletes a file or a folder, as a user would. */
  remove(path: string): void {
    for (const file of this.within(this.spelled(path))) this.put(file, undefined);
  }

  async stat(path: string): Promise<Entry | undefined> {
    if (path === '') return FOLDER;
    const spelled = this.spelled(checkedPath(path));
    const file = this.stored.get(spelled);
    if (file) return entryOf(file);
    return this.within(spelled).length > 0 ? FOLDER : undefined;
  }

  async list(folder: string): Promise<Map<string, Entry>> {
    const prefix = folder === '' ? '' : `${this.spelled(checkedPath(folder))}/`;
    const entries = new Map<string, Entry>();
    for (const [path, file] of this.stored) {
      if (!path.startsWith(prefix)) continue;
      const [name = '', below] = path.slice(prefix.length).split('/');
      entries.set(name, below === undefined ? entryOf(file) : FOLDER);
    }
    return entries;
  }

  async read(path: string): Promise<StoredFile | undefined> {
    return this.stored.get(this.spelled(checkedPath(path)));
  }

  async stage(path: string, content: Content | undefined): Promise<StagedWrite> {
    checkedPath(path);
    return {
      apply: async (expected) => {
        const spelled = this.spelled(path);
        if (this.stored.get(spelled)?.hash !== expected) return false;
        this.put(spelled, content);
        return true;
      },
      discard: () => {},
    };
  }

  async flush(): Promise<void> {}

  async watch(listener: WatchListener): Promise<Watch> {
    this.listeners.add(listener);
    return {
      caughtUp: async () => {},
      renew: async () => {},
      close: async () => void this.listeners.delete(listener),
    };
  }

  close(): void {}

  private put(path: string, content: Content | undefined): void {
    if (content) {
      this.checkRoom(path);
      this.set(path, content);
    } else this.stored.delete(path);
    this.hint(path);
  }

  private set(path: string, { bytes, hash, executable }: Content): void {
    this.stored.set(path, { bytes, hash, executable, stamp: String(++this.stamps) });
  }

  private checkRoom(path: string): void {
    const isFolder = !this.stored.has(path) && this.within(path).length > 0;
    if (!isFolder && !foldersAbove(path).some((folder) => this.stored.has(folder))) return;
    const message = `Cannot write ${path}: a file and a folder would need the same name.`;
    throw new CrewfoldError('failed', 'path-taken', message);
  }

  private hint(path: string): void {
    for (const listener of this.listeners) listener.hint(path);
  }

  private within(folder: string): string[] {
    return [...this.stored.keys()].filter((path) => isWithin(folder, path));
  }

  /** `path`, with each name that exists already spelled as it was made. */
  private spelled(path: string): string {
    if (!this.options.foldsCase || path === '') return path;
    const folded = (name = '') => name.normalize('NFD').toLowerCase();
    return path.split('/').reduce((folder, name, depth) => {
      const names = this.within(folder).map((known) => known.split('/')[depth]);
      return pathIn(folder, names.find((known) => folded(known) === folded(name)) ?? name);
    }, '');
  }
}
