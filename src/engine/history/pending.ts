import { type Author, type Cause, type Change, type FileChange, USER } from '../changes/change.ts';
import { type ContentHash, sameVersion, type Version } from '../files/content.ts';
import { foldersAbove } from '../files/paths.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';

/** What one group did to one path, from its first change to its last. */
export interface PendingFile {
  readonly before: Version | undefined;
  readonly after: Version | undefined;
  /** The latest versions on the way, by which a `git commit` that took one of them is recognised. */
  readonly through?: readonly ContentHash[];
  readonly from?: string;
  /** One of the two paths of a rename. */
  readonly moved?: boolean;
}

/** The changes that become one commit. */
export interface Group {
  readonly id: number;
  readonly cause: Cause;
  /** It may be the work of a checkout and no edit at all, so only its net effect counts. */
  readonly tentative: boolean;
  /** Its place in the line of commits. A group that has one is sealed, and takes no more changes. */
  order: number | undefined;
  readonly files: Map<string, PendingFile>;
}

type Header = Omit<Group, 'id' | 'files'>;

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
    for (const [id, header] of await state.entries<Header>(GROUPS)) {
      pending.groups.set(Number(id), { ...header, id: Number(id), files: new Map() });
      pending.next = Math.max(pending.next, Number(id) + 1, (header.order ?? 0) + 1);
    }
    for (const [key, file] of await state.entries<PendingFile>(FILES)) {
      const slash = key.indexOf('/');
      pending.groups.get(Number(key.slice(0, slash)))?.files.set(key.slice(slash + 1), file);
    }
    return pending;
  }

  /** Drops every group. What they led to is in the files. */
  async clear(): Promise<void> {
    const batch = new StateBatch();
    for (const group of this.all()) {
      this.erase(group, batch);
      batch.onStored(() => this.forget(group));
    }
    await batch.store(this.state);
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

  /** Must run inside the queue. `duringGit`: a hand edit that was seen while git was at work or away. */
  record(change: Change, batch: StateBatch, duringGit = false): void {
    const files = change.files.filter((file) => !file.leftOut);
    if (files.length === 0) return;
    const { author, summary, undoes } = change;
    const alone = summary !== undefined || undoes !== undefined;
    const open = this.open();
    // The last files of a checkout can be seen after it has ended.
    const tentative = duringGit || (isHandEdit(change) && open.some((group) => takesBack(group, files)));
    let own: Group | undefined;
    for (const group of open) {
      const isOwn = !alone && group.tentative === tentative && sameAuthor(group.cause.author, author);
      if (isOwn && (tentative || !files.some((file) => wouldHide(group.files.get(file.path), file))))
        own = group;
      // Sealing is safe even if this batch fails: it only ends a commit early.
      else if (isOwn || collides(group, files)) this.seal(group);
    }
    const group = own ?? {
      id: this.next++,
      cause: { author, summary, undoes },
      tentative,
      order: alone ? this.next++ : undefined,
      files: new Map(),
    };
    if (!own) putHeader(group, batch);
    this.saveSeals(batch);

    const sources = new Set(files.flatMap((file) => file.from ?? []));
    const updates = files.map(({ path, before, after, from }): [string, PendingFile] => {
      const earlier = group.files.get(path);
      const file: PendingFile = {
        before: earlier ? earlier.before : withoutBytes(before),
        after: withoutBytes(after),
        through: earlier?.after && [...(earlier.through ?? []), earlier.after.hash].slice(-MAX_THROUGH),
        from,
        moved: from !== undefined || sources.has(path),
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
      putHeader(group, batch);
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

function putHeader({ id, cause, tentative, order }: Group, batch: StateBatch): void {
  batch.put(GROUPS + id, { cause, tentative, order } satisfies Header);
}

function takesBack({ tentative, files: held }: Group, files: readonly FileChange[]): boolean {
  return (
    tentative && files.some(({ path, after }) => held.has(path) && sameVersion(held.get(path)?.before, after))
  );
}

/** Whether one commit for both would lose content that git never had, or turn a rename into a guess. */
function wouldHide(earlier: PendingFile | undefined, file: FileChange): boolean {
  if (!earlier) return false;
  return earlier.moved === true || file.from !== undefined || (earlier.after !== undefined && !file.after);
}

/** The same path, or a new file where the group removed a file or a folder to make room for it. */
function collides(group: Group, files: readonly FileChange[]): boolean {
  if (files.some((file) => group.files.has(file.path))) return true;
  const added = new Set(files.filter((file) => !file.before).map((file) => file.path));
  if (added.size === 0) return false;
  for (const path of added) if (foldersAbove(path).some((folder) => group.files.has(folder))) return true;
  for (const [path, { after }] of group.files) {
    if (!after && foldersAbove(path).some((folder) => added.has(folder))) return true;
  }
  return false;
}
