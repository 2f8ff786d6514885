import { StateBatch, type StateStore } from '../../state/state-store.ts';
import { FileDocs } from '../file-docs.ts';
import type { Entry } from '../protocol.ts';
import { Epochs } from './epochs.ts';

export interface Row extends Entry {
  /** For each device, its last batch that this row includes. A batch that comes again is not applied again. */
  seen?: Record<string, number>;
  /** The starts of the hashes that the file had before, oldest first. */
  past?: string[];
  /**
   * For each device, the path at which a new file of its own was merged into this one. If this one had been renamed
   * there, the device may still hold it under its old name too.
   */
  absorbed?: Record<string, string>;
}

const ROW = 'host/row/';

/** Gives each file a stable id, a path and an origin. */
export class Catalog {
  readonly docs: FileDocs;
  /** In the order of their revisions. */
  private readonly rows = new Map<string, Row>();
  private readonly idsByPath = new Map<string, string>();
  rev = 0;

  private constructor(
    private readonly state: StateStore,
    readonly epochs: Epochs,
    rows: Row[],
  ) {
    this.docs = new FileDocs(state, 'host/doc/');
    this.index(rows);
  }

  static async open(state: StateStore): Promise<Catalog> {
    const rows = (await state.entries<Row>(ROW)).map(([, row]) => row);
    const rev = rows.reduce((most, row) => Math.max(most, row.rev), 0);
    return new Catalog(state, await Epochs.open(state, rev), rows);
  }

  /** Empties the catalog, so that every replica starts afresh. */
  async renew(): Promise<void> {
    const batch = new StateBatch();
    for (const id of this.rows.keys()) {
      batch.delete(ROW + id);
      this.docs.drop(id, batch);
    }
    this.epochs.abandon(batch);
    await batch.store(this.state);
    this.rows.clear();
    this.idsByPath.clear();
    this.rev = 0;
  }

  /** How many files there are. */
  get size(): number {
    return this.idsByPath.size;
  }

  get(id: string): Row | undefined {
    return this.rows.get(id);
  }

  at(path: string): Row | undefined {
    return this.rows.get(this.idsByPath.get(path) ?? '');
  }

  paths(): Iterable<string> {
    return this.idsByPath.keys();
  }

  after(rev: number): Row[] {
    return [...this.rows.values()].filter((row) => row.rev > rev);
  }

  store(rows: Row[], batch: StateBatch): void {
    for (const row of rows) batch.put(ROW + row.id, row);
    batch.onStored(() => this.index(rows));
  }

  private index(rows: Row[]): void {
    for (const { id } of rows) {
      const old = this.rows.get(id);
      if (old?.file) this.idsByPath.delete(old.file.path);
      this.rows.delete(id);
    }
    for (const row of rows.toSorted((a, b) => a.rev - b.rev)) {
      this.rows.set(row.id, row);
      if (row.file) this.idsByPath.set(row.file.path, row.id);
      this.rev = Math.max(this.rev, row.rev);
    }
  }
}

const PAST_VERSIONS = 32;
const short = (hash: string) => hash.slice(0, 10);

export function pastAfter({ past, file }: Row, hash: string | undefined): Row['past'] {
  return !file || file.hash === hash ? past : [...(past ?? []), short(file.hash)].slice(-PAST_VERSIONS);
}

/** Whether the host itself went from `base` to `hash`, and then on. */
export function cameThrough({ past = [], file }: Row, base: string, hash: string): boolean {
  const from = past.lastIndexOf(short(base));
  return file?.hash !== base && from >= 0 && past.lastIndexOf(short(hash)) > from;
}

export const entryOf = ({ id, rev, file }: Row): Entry => (file ? { id, rev, file } : { id, rev });
