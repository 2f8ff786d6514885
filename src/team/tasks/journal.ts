import type { Author, Draft } from '../../engine/changes/change.ts';
import { Serial } from '../../engine/changes/serial.ts';
import { HUB } from '../conversations/letter.ts';
import { concealedIn } from '../turns/toolbox.ts';
import { type Desk, isPaused } from './desk.ts';
import { abridged, appendEvents, EVENTS, type TaskEvent } from './events.ts';
import { patchStatus, type StatusFields, statusPath } from './files.ts';
import type { Ticket } from './order.ts';

const EVENT_CHARACTERS = 2000;
const TEXT_CHARACTERS = 20_000;
const BATCH_MS = 100;
/** A longer log is written less often. */
const BYTES_PER_MS = 250;
const RETRY_MS = 2000;
const EARLY_EVENTS = 10;

/**
 * The log of one round. An event is on disk, in device state, before anyone hears of it, and goes from there to
 * the task's folder together with others.
 */
export class Journal {
  /** With a turn's trailer, so that its changes are one commit, made when the round ends. */
  readonly author: Required<Pick<Author, 'name' | 'turn'>>;
  private readonly listeners = new Set<(event: TaskEvent) => void>();
  /** What was told before anyone listened. A caller comes within moments, or not at all. */
  private readonly early: TaskEvent[] = [];
  private readonly adding = new Serial();
  private readonly unwritten = new Map<string, TaskEvent>();
  private fields: StatusFields = {};
  private count = 0;
  private logBytes = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly ticket: Pick<Ticket, 'id' | 'order'>,
  ) {
    this.author = { name: ticket.order.agent ?? HUB, turn: `${ticket.id}#${ticket.order.round}` };
  }

  /** Never rejects. On a full disk the event waits in memory. */
  add(type: string, text?: string, tool?: string): Promise<void> {
    const { id, order } = this.ticket;
    const event = this.event(type);
    const key = `${EVENTS}${id}/${padded(order.round)}-${padded(this.count++)}`;
    const safe = async (given: string, length: number) =>
      abridged(await this.desk.conceal(given).catch(() => '[It could not be checked for secrets.]'), length);
    return this.adding.run(async () => {
      if (tool) event.tool = await safe(tool, 100);
      if (text) event.text = await safe(text, type === 'text' ? TEXT_CHARACTERS : EVENT_CHARACTERS);
      await this.desk.state.write(new Map([[key, event]])).catch(() => {});
      this.unwritten.set(key, event);
      this.tell(event);
      this.flushSoon();
    });
  }

  listen(listener: (event: TaskEvent) => void): void {
    for (const event of this.early) listener(event);
    this.listeners.add(listener);
  }

  ignore(listener: (event: TaskEvent) => void): void {
    this.listeners.delete(listener);
  }

  /** Fields of the status that go along with the next events. */
  set(fields: StatusFields): void {
    this.fields = { ...this.fields, ...fields };
    this.flushSoon();
  }

  /** Takes over what a crash left in device state. */
  adopt(key: string, event: TaskEvent): void {
    this.unwritten.set(key, event);
  }

  /** Adds what waits to the draft, and then `last`. Returns false, and writes no file, if the task was deleted. */
  async writeIn(draft: Draft, last?: { type: string; text?: string }): Promise<boolean> {
    const { team, conceal } = this.desk;
    const { id } = this.ticket;
    await this.adding.run(() => {});
    const exists = (await draft.read(statusPath(id))) !== undefined;
    const [waiting, fields] = [[...this.unwritten], this.fields];
    const closing = last && exists ? [{ ...this.event(last.type), ...last }] : [];
    const events = [...waiting.map(([, event]) => event), ...closing];
    if (exists && events.length > 0) this.logBytes = await appendEvents(team, draft, id, events);
    const patch = async () =>
      patchStatus(team, draft, id, (await concealedIn(fields, conceal)) as StatusFields);
    if (Object.keys(fields).length > 0) await patch().catch(() => {});
    for (const [key] of waiting) draft.batch.delete(key);
    draft.batch.onStored(() => {
      for (const [key] of waiting) this.unwritten.delete(key);
      if (this.fields === fields) this.fields = {};
      for (const event of closing) this.tell(event);
    });
    return exists;
  }

  /** Never rejects. What cannot be written now is tried again. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.adding.run(() => {});
    if (this.unwritten.size + Object.keys(this.fields).length === 0) return;
    if (isPaused(this.desk)) return this.flushSoon(RETRY_MS);
    await this.desk.team.queue
      .change({ author: this.author }, (draft) => this.writeIn(draft))
      .catch(() => this.flushSoon(RETRY_MS));
  }

  /** A commit that fails keeps its place, and is tried again. */
  async commit(): Promise<void> {
    await this.flush();
    await this.desk.history.commitPending(this.author.turn).catch(() => {});
  }

  private flushSoon(delay = BATCH_MS + this.logBytes / BYTES_PER_MS): void {
    this.timer ??= setTimeout(() => this.desk.halted.aborted || this.flush(), delay).unref();
  }

  private event(type: string): TaskEvent {
    return { at: new Date().toISOString(), type, round: this.ticket.order.round };
  }

  private tell(event: TaskEvent): void {
    if (this.early.length < EARLY_EVENTS) this.early.push(event);
    for (const listener of this.listeners) listener(event);
  }
}

const padded = (number: number) => String(number).padStart(6, '0');
