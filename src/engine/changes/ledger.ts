import { type Content, plainVersion, sameVersion, type Version } from '../files/content.ts';
import { parentOf } from '../files/paths.ts';
import { Spellings } from '../files/spellings.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';
import type { Change, Follower } from './change.ts';

interface Known extends Version {
  stamp: string;
}

/** What the disk held when it fell behind the ledger. Whatever is saved there next is based on this. */
interface Debt {
  base?: Content;
  /** From before a crash, which may have come just after the write. */
  mayBePaid?: boolean;
}

const FILE = 'folder/file/';
const BYTES = 'folder/bytes/';
export const DEBT = 'folder/debt/';

/**
 * The folder's files as last taken in, kept in device state. A change is stored here first, with its
 * followers' records, and then written to the folder; a crash in between leaves debts that the next start pays.
 */
export class Ledger {
  readonly followers: Follower[] = [];
  readonly spellings = new Spellings((path) => this.files.has(path));
  /** The paths of the files and folders directly in each folder that has any. */
  private readonly folders = new Map<string, Set<string>>();

  private constructor(
    private readonly state: StateStore,
    readonly files: Map<string, Known>,
    readonly debts: Map<string, Debt>,
  ) {
    for (const path of files.keys()) this.index(path);
  }

  static async open(state: StateStore): Promise<Ledger> {
    const [files, debts] = await Promise.all([state.entries<Known>(FILE), state.entries<Debt>(DEBT)]);
    return new Ledger(
      state,
      new Map(files),
      new Map(debts.map(([path, debt]) => [path, { ...debt, mayBePaid: true }])),
    );
  }

  isFolder(path: string): boolean {
    return this.folders.has(path);
  }

  pathsWithin(folder: string): string[] {
    if (folder === '') return [...this.files.keys()];
    if (!this.isFolder(folder)) return [];
    const paths: string[] = [];
    const walk = (path: string) => {
      if (this.files.has(path)) paths.push(path);
      for (const inner of this.folders.get(path) ?? []) walk(inner);
    };
    walk(folder);
    return paths;
  }

  async contents(paths: string[]): Promise<(Content | undefined)[]> {
    const held = paths.filter((path) => this.files.has(path));
    const stored = held.length > 0 ? await this.state.getMany<Content>(held.map((path) => BYTES + path)) : [];
    const byPath = new Map(held.map((path, index) => [path, stored[index]]));
    return paths.map((path) => byPath.get(path));
  }

  hashesInUse(): Set<string> {
    const bases = [...this.debts.values()].flatMap(({ base }) => base ?? []);
    return new Set([...this.files.values(), ...bases].flatMap(({ hash, large }) => (large ? [hash] : [])));
  }

  /** The version that the disk should hold, unless someone has saved since. */
  onDisk(path: string): Version | undefined {
    const debt = this.debts.get(path);
    return debt ? debt.base : this.files.get(path);
  }

  /** `disk` says what the folder holds now, at least for each path of the change. */
  async record(
    change: Change,
    disk: ReadonlyMap<string, Sighted>,
    batch: StateBatch,
    alsoFollow?: () => Promise<void>,
  ): Promise<void> {
    const changed = new Map(change.files.map((file) => [file.path, file.after]));
    for (const [path, seen] of disk) {
      const version = changed.has(path) ? changed.get(path) : this.files.get(path);
      const behind = !sameVersion(seen, version);
      this.setDebt(path, behind ? { base: seen && plain(seen) } : undefined, batch);
      const stamp = behind ? '' : (seen?.stamp ?? '');
      const newStamp = stamp !== '' && stamp !== this.files.get(path)?.stamp;
      if (changed.has(path) || newStamp)
        this.setFile(path, version && { ...plainVersion(version), stamp }, batch);
    }
    for (const [path, after] of changed) batch.put(BYTES + path, after && plain(after));
    if (changed.size > 0) for (const follower of this.followers) await follower.follow(change, batch);
    await alsoFollow?.();
    await batch.store(this.state);
  }

  /** The disk has caught up on these paths. */
  async settle(paths: string[]): Promise<void> {
    const batch = new StateBatch();
    for (const path of paths) {
      // At once: even if the batch fails, the next save is based on what was written.
      this.debts.delete(path);
      batch.delete(DEBT + path);
    }
    await batch.store(this.state);
  }

  /** These new files are not on the disk after all, or may not be. Memory is changed at once. */
  owe(paths: string[], mayBePaid: boolean, batch: StateBatch): void {
    for (const path of paths.filter((path) => this.files.has(path) && !this.debts.has(path))) {
      this.debts.set(path, { mayBePaid });
      batch.put(DEBT + path, {});
    }
  }

  private setDebt(path: string, debt: Debt | undefined, batch: StateBatch): void {
    if (!debt && !this.debts.has(path)) return;
    batch.put(DEBT + path, debt);
    batch.onStored(() => (debt ? this.debts.set(path, debt) : this.debts.delete(path)));
  }

  private setFile(path: string, known: Known | undefined, batch: StateBatch): void {
    batch.put(FILE + path, known);
    batch.onStored(() => {
      const had = this.files.has(path);
      if (known) this.files.set(path, known);
      else this.files.delete(path);
      if (known && !had) this.index(path);
      if (had && !known) this.unindex(path);
    });
  }

  private index(path: string): void {
    this.spellings.add(path);
    for (let at = path; at.includes('/'); at = parentOf(at)) {
      const siblings = this.folders.get(parentOf(at));
      if (siblings) return void siblings.add(at);
      this.folders.set(parentOf(at), new Set([at]));
    }
  }

  private unindex(path: string): void {
    this.spellings.delete(path);
    for (let at = path; at.includes('/') && !this.files.has(at) && !this.folders.has(at); at = parentOf(at)) {
      const siblings = this.folders.get(parentOf(at));
      if (siblings?.delete(at) && siblings.size === 0) this.folders.delete(parentOf(at));
    }
  }
}

export type Sighted = (Content & { readonly stamp?: string }) | undefined;

const plain = (content: Content): Content => ({ ...plainVersion(content), bytes: content.bytes });
