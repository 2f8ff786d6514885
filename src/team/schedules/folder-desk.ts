import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Change, Follower } from '../../engine/changes/change.ts';
import { codeOf, messageOf } from '../../engine/errors.ts';
import type { StateBatch, StateStore } from '../../engine/state/state-store.ts';
import { readItem } from '../../engine/views/read-item.ts';
import { agents } from '../agents/agent.ts';
import { wake } from '../background/wake.ts';
import { channels } from '../channels/channel.ts';
import { isFiring } from '../conversations/ids.ts';
import { HUB, type Letter } from '../conversations/letter.ts';
import { settingsOf } from '../settings/lists.ts';
import { SETTINGS_PATH, settings } from '../settings/settings.ts';
import { type Books, hashOfText } from '../turns/delivery.ts';
import type { Conceal } from '../turns/toolbox.ts';
import type { Book, Desk, KeptMark, Plan } from './desk.ts';
import { type Entry, entriesOf, entryOf, sourceOf } from './entry.ts';
import { brokenSchedules, leaveNotices } from './notices.ts';
import { type Schedule, schedules } from './schedule.ts';

export interface Surroundings extends Books {
  root: string;
  /** Only the host's marks are current. */
  state: StateStore | undefined;
  conceal: Conceal;
  /** The messages whose turns are under way. */
  running(): Letter[];
  /** Up to when all of a device's edits had arrived. */
  heardUntil?(device: string): number | undefined;
  onChange?(): void;
}

const BOOK = 'schedules/book';
const MARK = 'schedules/mark/';
const BEARING = [schedules, agents, channels, settings];

/** The scheduler's desk in a real folder. Add it to the queue's followers, unless it is used only once. */
export class FolderDesk implements Desk, Follower {
  private surveyed: ReturnType<Desk['survey']>;
  private hasSurveyed = false;
  private stored: Book['marks'] | undefined;
  private readonly away = new Map<string, number | undefined>();

  constructor(private readonly around: Surroundings) {}

  follow({ author, files }: Change, batch: StateBatch): void {
    const paths = files.map(({ path }) => path).filter((path) => BEARING.some((it) => it.matches(path)));
    if (paths.length === 0) return;
    batch.onStored(() => {
      const since = author.device === undefined ? undefined : this.around.heardUntil?.(author.device);
      for (const path of paths) if (schedules.matches(path)) this.away.set(path, since);
      this.forget();
    });
  }

  /** The last survey no longer holds. */
  forget(): void {
    this.surveyed = undefined;
    this.around.onChange?.();
  }

  survey() {
    const { team } = this.around;
    this.hasSurveyed = true;
    if (!this.isSteady()) return undefined;
    this.surveyed ??= { entries: entriesOf(team), broken: brokenSchedules(team) };
    return this.surveyed;
  }

  async book(): Promise<Book | undefined> {
    const { state } = this.around;
    const head = await state?.get<Omit<Book, 'marks'>>(BOOK);
    this.stored = new Map(await state?.entries<KeptMark>(MARK));
    return head && { ...head, marks: this.stored };
  }

  savedAt({ path, rule }: Entry, what: 'file' | 'settings'): number | undefined {
    const file = join(this.around.root, what === 'file' ? path : SETTINGS_PATH);
    // A copy can keep its old date. That tells when a reminder was written, but not since when a line repeats here.
    return lstatSync(file, { throwIfNoEntry: false })?.[rule.at === undefined ? 'ctimeMs' : 'mtimeMs'];
  }

  awaySince({ path }: Entry): number | undefined {
    return this.away.get(path);
  }

  async *pastVersions({ path }: Entry) {
    const { team } = this.around;
    for (const { commit, date } of (await team.history?.log({ path })) ?? []) {
      const content = await team.history?.fileAt(path, commit);
      const then = content && (readItem(schedules, path, content.bytes).item as Schedule | undefined);
      // A broken version left the one before it in force.
      if (then || !content) yield { entry: then && entryOf(team, then), time: Date.parse(date) };
    }
  }

  async keys() {
    const waiting = this.letters().map(({ id, text }) => ({ key: id, hash: hashOfText(text) }));
    return [...(await this.around.runs.all()), ...waiting];
  }

  async hasRun(key: string): Promise<boolean> {
    return this.letters().some(({ id }) => id === key) || (await this.around.runs.find(key)) !== undefined;
  }

  isBusy(entry: Entry): boolean {
    const pending = [...this.around.running(), ...this.letters()];
    return pending.some(({ id, background }) => background === sourceOf(entry) && isFiring(id));
  }

  async carryOut({ book: { marks, ...head }, wakenings, notices }: Plan): Promise<boolean> {
    const { team } = this.around;
    // One text that cannot be screened must not hold up the other schedules.
    const conceal = (text: string) =>
      this.around.conceal(text).catch((error) => {
        if (codeOf(error) !== 'too-many-secrets') throw error;
        return `A schedule's text was withheld. ${messageOf(error)}`;
      });
    if (!this.stored) await this.book();
    return team.queue.change({ author: { name: HUB } }, async (draft) => {
      if (this.hasSurveyed && !(this.surveyed && this.isSteady())) return false;
      for (const it of wakenings) await wake(this.around, draft, { ...it, text: await conceal(it.text) });
      await leaveNotices(draft, notices, conceal);
      draft.batch.put(BOOK, head);
      for (const id of new Set([...marks.keys(), ...(this.stored?.keys() ?? [])]))
        if (marks.get(id) !== this.stored?.get(id)) draft.batch.put(MARK + id, marks.get(id));
      draft.batch.onStored(() => {
        this.stored = marks;
      });
      return true;
    });
  }

  /** Without the settings, neither the time zone nor who is archived is known. */
  private isSteady(): boolean {
    const { team } = this.around;
    return Boolean(settingsOf(team)) && !team.history?.pauseReason() && !team.history?.gitIsWorking();
  }

  private letters(): Letter[] {
    return this.around.team.views.collection('outbox').list();
  }
}
