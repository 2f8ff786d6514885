import type { Diagnostic } from '../diagnostic.ts';
import { CrewfoldError, codeOf, messageOf } from '../errors.ts';
import type { Content } from '../files/content.ts';
import type { FileStore, StagedWrite } from '../files/file-store.ts';
import { foldersAbove } from '../files/paths.ts';
import { fold } from '../files/spellings.ts';
import { type Cause, USER } from './change.ts';
import type { Ledger } from './ledger.ts';
import type { RecentWrites } from './recent-writes.ts';

const STAGED_AT_ONCE = 64;

export type Staged = Map<string, { content: Content | undefined; write: StagedWrite }>;

export interface WriteBackListener {
  /** A save got there first, so the path has to be taken in, and written, again. */
  raced(path: string): void;
  /** The disk is full, so what is owed should be tried again before long. */
  lacksRoom(): void;
  lateWrite(path: string, before: Uint8Array, after: Uint8Array): Promise<void>;
}

/** Brings the disk up to the ledger. */
export class WriteBack {
  private readonly failures = new Map<string, Diagnostic>();

  constructor(
    private readonly store: FileStore,
    private readonly ledger: Ledger,
    private readonly recent: RecentWrites,
    private readonly listener: WriteBackListener,
  ) {}

  diagnostics(): Diagnostic[] {
    return [...this.failures.values()].filter(({ path }) => this.ledger.debts.has(path));
  }

  /** Stages every write, or none. */
  async stage(contents: [string, Content | undefined][]): Promise<Staged> {
    const staged: Staged = new Map();
    const left = contents.values();
    const failures: unknown[] = [];
    // Several at once, so that one file is written while others are being flushed.
    const worker = async () => {
      for (const [path, content] of left) {
        if (failures.length === 0)
          staged.set(path, { content, write: await this.store.stage(path, content) });
      }
    };
    const workers = contents
      .slice(0, STAGED_AT_ONCE)
      .map(() => worker().catch((error) => failures.push(error)));
    await Promise.all(workers);
    if (failures.length === 0) return staged;
    discard(staged);
    throw failures[0];
  }

  /** Applies staged writes that the ledger already holds. What fails stays owed, with a diagnostic. */
  async apply(staged: Staged, cause: Cause): Promise<void> {
    const paid: string[] = [];
    for (const [path, { content, write }] of inSafeOrder(staged)) {
      const base = this.ledger.debts.get(path)?.base;
      try {
        if (await write.apply(base?.hash, (before, after) => this.listener.lateWrite(path, before, after))) {
          paid.push(path);
          if (base && content) this.recent.add(path, base, cause);
          else this.recent.forget(path);
        } else {
          this.refuseTwin(path, base);
          this.listener.raced(path);
        }
        this.failures.delete(path);
      } catch (error) {
        this.fail(path, error);
      }
    }
    if (paid.length > 0) await this.store.flush().finally(() => this.ledger.settle(paid));
  }

  /** Writes what is owed on these paths, each on its own account. */
  async pay(paths: string[]): Promise<void> {
    const owed = paths.filter((path) => this.ledger.debts.has(path));
    if (owed.length === 0) return;
    const contents = await this.ledger.contents(owed);
    const staged: Staged = new Map();
    for (const [index, path] of owed.entries()) {
      const content = contents[index];
      await this.store.stage(path, content).then(
        (write) => staged.set(path, { content, write }),
        (error) => this.fail(path, error),
      );
    }
    await this.apply(staged, { author: USER });
  }

  private refuseTwin(path: string, base: Content | undefined): void {
    const [twin] = base ? [] : this.ledger.spellings.twinsOf(path);
    if (twin === undefined) return;
    const message = `Cannot write ${path}: this disk takes it for ${twin}. Rename one of them on a device that has both.`;
    throw new CrewfoldError('conflict', 'name-clash', message);
  }

  private fail(path: string, error: unknown): void {
    if (codeOf(error) === 'disk-full') this.listener.lacksRoom();
    const message = `${messageOf(error)} The new version is kept, and is written as soon as it can be.`;
    this.failures.set(path, {
      path,
      line: 1,
      severity: 'error',
      code: codeOf(error) ?? 'disk-error',
      message,
    });
  }
}

export function discard(staged: Staged): void {
  for (const { write } of staged.values()) write.discard();
}

/** Removals go last, so that a renamed file is on disk at every moment; but first if they are in a write's way. */
function inSafeOrder(staged: Staged) {
  const written = [...staged].flatMap(([path, { content }]) => (content ? [path] : []));
  if (written.length === 0 || written.length === staged.size) return staged;
  const files = new Set(written.map(fold));
  const folders = new Set([...files].flatMap(foldersAbove));
  const isInTheWay = (path: string) =>
    folders.has(path) || [path, ...foldersAbove(path)].some((at) => files.has(at));
  return [...staged]
    .map((entry) => ({ entry, rank: entry[1].content ? 1 : isInTheWay(fold(entry[0])) ? 0 : 2 }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ entry }) => entry);
}
