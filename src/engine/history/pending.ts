import { type Author, type Cause, type Change, type FileChange, USER } from '../changes/change.ts';
import type { ContentHash, Version } from '../files/content.ts';
import type { StateBatch, StateStore } from '../state/state-store.ts';

/** What one group did to one path, from its first change to its last. */
export interface PendingFile {
  readonly before: Version | undefined;
  readonly after: Version | undefined;
  /** The latest versions on the way, by which a `git commit` that took one of them is recognised. */
  readonly through?: readonly ContentHash[];
  readonly from?: string;
  /** One of the two paths of a rename. */
  readonly moved?: boolean;
  /** It appeared while git was at work or on another branch, so it may be no edit at all. */
  readonly tentative?: boolean;
}

/** The changes that become one commit. */
export interface Group {
  readonly id: number;
  readonly cause: Cause;
  /** Its place in the line of commits. A group that has one is sealed, and takes no more changes. */
  order: number | undefined;
  readonly files: Map<string, PendingFile>;
}

const GROUPS = 'history/group/';
const FILES = 'history/file/';
const BYTES = 'history/bytes/';
const MAX_THROUGH = 32;

export const isHandEdit = ({ author, summary, undoes }: Cause): boolean =>
  author.name === USER.name && (author.turn ?? author.device ?? summary ?? undoes) === undefined;

const sameAuthor = (a: Author, b: Author) => a.name === b.name && a.turn === b.turn && a.device === b.device;
const withoutBytes = (version: Version | undefined): Version | undefined =>
  version && { hash: version.hash, executable: version.executable };

/**
 * Changes that are not committed yet, kept in state with their bytes so that a crash keeps their authors.
 *
 * Each author has one open group, and no two open groups share a path. Sealed groups are committed in order,
 * before any open one, so each file's versions reach git in the order in which they were made.
 */
export class Pending {
  private readonly groups = new Map<number, Group>();
  /** Sealed in memory only. The next write to state takes them along. */
  private readonly unsaved = new Set<Group>();
  /** Ids and places in line come from one counter. */
  private next = 0;

  private constructor(private readonly state: StateStore) {}

  static async load(state: StateStore): Promise<Pending> {
    const pending = new Pending(state);
    for (const [id, { cause, order }] of await state.entries<Pick<Group, 'cause' | 'order'>>(GROUPS)) {
      pending.groups.set(Number(id), { id: Number(id), cause, order, files: new Map() });
      pending.next = Math.max(pending.next, Number(id) + 1, (order ?? 0) + 1);
    }
    for (const [key, file] of await state.entries<PendingFile>(FILES)) {
      const slash = key.indexOf('/');
      pending.groups.get(Number(key.slice(0, slash)))?.files.set(key.slice(slash + 1), file);
    }
    return pending;
  }

  /** In the order of their commits to come. */
  all(): Group[] {
    const place = (group: Group) => group.order ?? this.next + group.id;
    return [...this.groups.values()].sort((a, b) => place(a) - place(b));
  }

  sealed(): Group[] {
    return this.all().filter((group) => group.order !== undefined);
  }

  open(): Group[] {
    return [...this.groups.values()].filter((group) => group.order === undefined);
  }

  /** Must run inside the queue. */
  record(change: Change, batch: StateBatch, tentative = false): void {
    const files = change.files.filter((file) => !file.leftOut);
    if (files.length === 0) return;
    const { author, summary, undoes } = change;
    const alone = summary !== undefined || undoes !== undefined;
    const sources = new Set(files.flatMap((file) => file.from ?? []));
    let own: Group | undefined;
    for (const group of this.open()) {
      const isOwn = sameAuthor(group.cause.author, author);
      const joins =
        isOwn && !alone && !files.some((file) => wouldHide(group.files.get(file.path), file, tentative));
      if (joins) own = group;
      // Sealing is safe even if this batch fails: it only ends a commit early.
      else if (collides(group, files) || (isOwn && !alone)) this.seal(group);
    }
    const group = own ?? {
      id: this.next++,
      cause: { author, summary, undoes },
      order: alone ? this.next++ : undefined,
      files: new Map(),
    };
    if (!own) batch.put(GROUPS + group.id, { cause: group.cause, order: group.order });
    this.saveSeals(batch);

    const updates = files.map(({ path, before, after, from }): [string, PendingFile] => {
      const earlier = group.files.get(path);
      const file: PendingFile = {
        before: earlier ? earlier.before : withoutBytes(before),
        after: withoutBytes(after),
        through: earlier?.after && [...(earlier.through ?? []), earlier.after.hash].slice(-MAX_THROUGH),
        from,
        moved: from !== undefined || sources.has(path),
        tentative,
      };
      batch.put(`${FILES}${group.id}/${path}`, file);
      batch.put(`${BYTES}${group.id}/${path}`, after?.bytes);
      return [path, file];
    });
    batch.onStored(() => {
      this.groups.set(group.id, group);
      for (const [path, file] of updates) group.files.set(path, file);
    });
  }

  /** Must run inside the queue, so that no change is on its way into the group. */
  seal(group: Group): void {
    group.order = this.next++;
    this.unsaved.add(group);
  }

  saveSeals(batch: StateBatch): void {
    for (const group of this.unsaved) {
      batch.put(GROUPS + group.id, { cause: group.cause, order: group.order });
      batch.onStored(() => this.unsaved.delete(group));
    }
  }

  bytes(group: Group, paths: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    return this.state.getMany<Uint8Array>(paths.map((path) => `${BYTES}${group.id}/${path}`));
  }

  /** Forgets a group that git has. It stays in state until `erase`. */
  forget(group: Group): void {
    this.groups.delete(group.id);
    this.unsaved.delete(group);
  }

  erase(group: Group, batch: StateBatch): void {
    batch.delete(GROUPS + group.id);
    for (const path of group.files.keys()) {
      batch.delete(`${FILES}${group.id}/${path}`);
      batch.delete(`${BYTES}${group.id}/${path}`);
    }
  }
}

/** Whether one commit for both would lose content that git never had, or turn a rename into a guess. */
function wouldHide(earlier: PendingFile | undefined, file: FileChange, tentative: boolean): boolean {
  if (!earlier || earlier.tentative) return false;
  if (tentative && earlier.after) return true;
  return earlier.moved === true || file.from !== undefined || (earlier.after !== undefined && !file.after);
}

/** The same path, or a new file where the group removed a file or a folder to make room for it. */
function collides(group: Group, files: readonly FileChange[]): boolean {
  if (files.some((file) => group.files.has(file.path))) return true;
  const added = new Set(files.filter((file) => !file.before).map((file) => file.path));
  if (added.size === 0) return false;
  for (const path of added) if (foldersOf(path).some((folder) => group.files.has(folder))) return true;
  for (const [path, { after }] of group.files) {
    if (!after && foldersOf(path).some((folder) => added.has(folder))) return true;
  }
  return false;
}

export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
    folders.push(path.slice(0, slash));
  }
  return folders;
}
