import type { Wakening } from '../../../src/team/background/wake.ts';
import type { Book, Desk, Notice, Plan } from '../../../src/team/schedules/desk.ts';
import type { Entry } from '../../../src/team/schedules/entry.ts';
import { Scheduler } from '../../../src/team/schedules/scheduler.ts';
import { hashOfText } from '../../../src/team/turns/delivery.ts';

interface File {
  entry: Entry | undefined;
  savedAt: number;
  versions: { entry: Entry | undefined; time: number }[];
}

export type Fields = Partial<Omit<Entry, 'rule'> & Entry['rule']>;

/** A folder and a host in memory, on a clock that only `until` moves. It takes every key, also one that it has had. */
export class MemoryDesk implements Desk {
  readonly fired: (Wakening & { time: number; isMissed: boolean })[] = [];
  readonly notices: Notice[] = [];
  readonly busy = new Set<string>();
  readonly away = new Map<string, number>();
  readonly files = new Map<string, File>();
  stored: Book | undefined;
  writes = 0;
  /** None while the host is off. */
  private scheduler: Scheduler | undefined = new Scheduler(this);
  private surveyed: ReturnType<Desk['survey']>;
  private isTakingOver = false;

  constructor(public now: number) {}

  /** Changes only the fields that are given. */
  save(id: string, fields: Fields | undefined): void {
    const file = this.files.get(id) ?? { entry: undefined, savedAt: 0, versions: [] };
    const old = file.versions.find(({ entry }) => entry)?.entry;
    const all = {
      agent: 'cook',
      prompt: `Do ${id}.`,
      standing: 'on' as const,
      zone: 'UTC',
      ...old,
      ...old?.rule,
      ...fields,
    };
    const { cron, at, timezone, zone, agent, prompt, standing } = all;
    const entry = fields && {
      id,
      path: `schedules/${id}.md`,
      agent,
      prompt,
      standing,
      rule: { cron, at, timezone, zone },
    };
    const versions = [{ entry, time: this.now - (this.now % 1000) }, ...file.versions];
    this.files.set(id, { entry, savedAt: this.now, versions });
    this.surveyed = undefined;
  }

  rename(id: string, to: string): void {
    this.files.set(to, this.files.get(id) as File);
    this.files.delete(id);
    this.save(to, {});
  }

  /** Looks now, and then only when the scheduler has asked to. */
  async until(end: number): Promise<void> {
    while (this.scheduler && this.now <= end) {
      const again = await this.scheduler.look(this.now);
      this.now = this.busy.size > 0 && again <= this.now + 1000 ? this.now + 60_000 : again;
    }
    this.now = end;
  }

  stop(): void {
    this.scheduler = undefined;
  }

  start(): void {
    this.scheduler = new Scheduler(this);
  }

  /** On a fresh clone, which has no device state and only new files. */
  async takeOver(): Promise<void> {
    for (const file of this.files.values()) file.savedAt = this.now;
    [this.stored, this.scheduler, this.isTakingOver] = [undefined, undefined, true];
    await new Scheduler(this).takeOver(this.survey().entries, this.now);
    this.isTakingOver = false;
  }

  survey() {
    this.surveyed ??= { entries: [...this.files.values()].flatMap(({ entry }) => entry ?? []), broken: [] };
    return this.surveyed;
  }

  book = async () => structuredClone(this.stored);
  savedAt = ({ id }: Entry) => this.files.get(id)?.savedAt;
  awaySince = ({ id }: Entry) => this.away.get(id);
  keys = async () => this.fired.map(({ key, text }) => ({ key, hash: hashOfText(text) }));
  hasRun = async (key: string) => this.fired.some((it) => it.key === key);
  isBusy = ({ id }: Entry) => this.busy.has(id);

  async *pastVersions({ id }: Entry) {
    yield* this.files.get(id)?.versions ?? [];
  }

  async carryOut({ book, wakenings, notices }: Plan): Promise<boolean> {
    this.writes++;
    this.stored = book;
    this.fired.push(...wakenings.map((it) => ({ ...it, time: this.now, isMissed: this.isTakingOver })));
    this.notices.push(...notices);
    return true;
  }
}
