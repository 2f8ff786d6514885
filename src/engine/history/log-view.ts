import { Serial } from '../changes/serial.ts';
import type { Cache } from '../state/cache.ts';
import type { ObjectId } from './git/object.ts';
import type { Repository } from './git/repository.ts';
import { Log } from './log.ts';
import { type CommitRecord, readRecord } from './log-records.ts';
import { pacer } from './pacing.ts';

const CACHE_NAME = 'history-log';
const CACHE_FORMAT = 1;
/** Fewer commits are read again faster than the cache is written. */
const WORTH_SAVING = 20;

interface Cached {
  readonly format: number;
  /** Deepening a shallow clone gives commits new parents. */
  readonly shallow: string;
  readonly records: readonly CommitRecord[];
}

/** Keeps a `Log` up with the branch, reading each commit from git only once. */
export class LogView {
  private readonly lane = new Serial();
  private log: Log | undefined;
  private shallow = '';
  private unsaved = 0;

  constructor(
    private readonly repository: Repository,
    private readonly cache: Cache,
    private readonly tip: () => ObjectId | undefined,
  ) {}

  /** Does not wait for the queue. */
  current(): Promise<Log> {
    return this.lane.run(async () => {
      const tip = this.tip();
      if (!tip) return new Log();
      const cut = this.repository.refs.shallow();
      if (this.shallow !== [...cut].join()) this.log = undefined;
      this.shallow = [...cut].join();
      if (this.log?.tip?.id === tip) return this.log;

      const isFirst = !this.log;
      const known = this.log ?? new Map((await this.readCache()).map((record) => [record.id, record]));
      const parentsOf = (id: ObjectId) =>
        known.get(id)?.parents ?? (cut.has(id) ? [] : this.repository.objects.commit(id).parents);
      const log = this.log && (await continues(this.log, tip, parentsOf)) ? this.log : new Log();
      await this.extend(log, tip, parentsOf, known);
      this.log = log;
      if (isFirst) await this.save();
      return log;
    });
  }

  close(): Promise<void> {
    return this.lane.run(() => this.save());
  }

  /** Depth first, first parents first. That order depends on the tip alone, and a new commit only adds to it. */
  private async extend(
    log: Log,
    tip: ObjectId,
    parentsOf: (id: ObjectId) => readonly ObjectId[],
    known: Pick<Log, 'get'> | ReadonlyMap<ObjectId, CommitRecord>,
  ): Promise<void> {
    const pause = pacer();
    const added = new Map<ObjectId, CommitRecord>();
    const stack = [{ id: tip, parents: parentsOf(tip) }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.parents.find((id) => !added.has(id) && !log.get(id));
      if (next) stack.push({ id: next, parents: parentsOf(next) });
      else {
        const record = known.get(top.id);
        if (!record) this.unsaved++;
        added.set(top.id, record ?? readRecord(this.repository.objects, top.id, top.parents));
        stack.pop();
      }
      await pause();
    }
    // All at once, so that a reader never meets half a merge.
    for (const record of added.values()) log.append(record);
  }

  private async readCache(): Promise<readonly CommitRecord[]> {
    const bytes = await this.cache.read(CACHE_NAME);
    try {
      const cached: Cached = JSON.parse(new TextDecoder().decode(bytes));
      return cached.format === CACHE_FORMAT && cached.shallow === this.shallow ? cached.records : [];
    } catch {
      return [];
    }
  }

  private async save(): Promise<void> {
    if (!this.log || this.unsaved < Math.min(WORTH_SAVING, this.log.records.length)) return;
    this.unsaved = 0;
    const cached: Cached = { format: CACHE_FORMAT, shallow: this.shallow, records: this.log.records };
    await this.cache.write(CACHE_NAME, Buffer.from(JSON.stringify(cached)));
  }
}

/** Whether the tip's line of first parents leads to the log's tip. After an amend or a reset it does not. */
async function continues(log: Log, tip: ObjectId, parentsOf: (id: ObjectId) => readonly ObjectId[]) {
  const pause = pacer();
  let id: ObjectId | undefined = tip;
  while (id && !log.get(id)) {
    id = parentsOf(id)[0];
    await pause();
  }
  return id === log.tip?.id;
}
