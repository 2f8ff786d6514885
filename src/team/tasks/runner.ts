import type { Author, Draft } from '../../engine/changes/change.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import { checkNotPaused } from '../turns/stage.ts';
import { acknowledge, endedTask } from './acknowledge.ts';
import { type Desk, isPaused } from './desk.ts';
import { drive } from './drive.ts';
import { type StatusFields, statusPath } from './files.ts';
import { Gate } from './gate.ts';
import { TaskRequest, type Ticket } from './order.ts';
import { atRest, leftOver } from './recovery.ts';
import { type Asker, firstRound, nextRound, whyAsleep } from './requests.ts';
import { Round } from './round.ts';
import type { Shelf, UnderWay } from './shelf.ts';
import type { Status } from './task.ts';
import type { Notify } from './webhook.ts';

const MOST_UNDER_WAY = 500;

const Reply = TaskRequest.pick({ prompt: true, timeout: true });

/** What a turn does stays in that turn's commit. */
const causeOf = (author: Author, summary: string) => (author.turn ? { author } : { author, summary });

/** The host's tasks. None of its methods may be called inside the queue. */
export class Runner {
  readonly shelf: Shelf;
  /** By task, oldest first. */
  private readonly rounds = new Map<string, Round>();
  /** Those of them that this process has taken up, until nothing is left to do for them. */
  private readonly inHand = new Map<Round, Promise<void>>();
  private readonly gate: Gate;
  private recovery: Promise<void> | undefined;
  private isRecovered = false;

  constructor(private readonly desk: Desk) {
    const { team, history, machines, halted } = desk;
    this.shelf = desk.shelf;
    this.gate = new Gate(desk, () => [...this.rounds.values()].filter((round) => this.inHand.has(round)));
    const stops = [
      team.views.collection('tasks').subscribe((events) => {
        if (events.some(({ type }) => type === 'removed')) this.review();
      }),
      team.views.collection('settings').subscribe(() => this.review()),
      team.views.collection('agents').subscribe(() => this.review()),
      machines.subscribe(() => this.review()),
      history.onResume(() => void team.settle().then(() => this.review(), desk.warn)),
    ];
    halted.addEventListener('abort', () => {
      for (const stop of stops) stop();
      for (const round of this.inHand.keys()) round.stop('interrupted', 'The hub was stopped.');
    });
    this.review();
  }

  /** Resolves once it is queued, as `reply` and `retry` do. */
  async start(request: TaskRequest, asker: Asker): Promise<Status> {
    const checked = parsed(TaskRequest, request);
    return this.enqueue(asker, 'Start a task', (draft) => firstRound(this.desk, draft, checked, asker));
  }

  async reply(ref: string, reply: { prompt: string; timeout?: number | undefined }, asker: Asker) {
    const checked = parsed(Reply, reply);
    return this.enqueue(asker, 'Reply to a task', async (draft) =>
      nextRound(this.desk, draft, await endedTask(this.desk, draft, ref), checked, asker),
    );
  }

  /** Runs the last prompt again, as a new round. */
  async retry(ref: string, { timeout }: { timeout?: number | undefined }, asker: Asker): Promise<Status> {
    await this.ready();
    const left = this.takeIfLeft(this.shelf.idOf(ref), asker.notify);
    if (left) return this.shelf.status(left.id);
    return this.enqueue(asker, 'Retry a task', async (draft) => {
      const status = await endedTask(this.desk, draft, ref);
      if (status.state !== 'done') return nextRound(this.desk, draft, status, { timeout }, asker);
      const message = `Task ${status.id} is done, so there is nothing to retry. \`crewfold task reply\` asks for more.`;
      throw new CrewfoldError('conflict', 'no-retry', message);
    });
  }

  /** Resolves once its processes are gone and its ending is saved. */
  async cancel(ref: string, why = 'It was cancelled.'): Promise<Status> {
    if (!this.isRecovered) await this.ready();
    const status = await this.shelf.status(ref);
    const round = this.takeIfLeft(status.id) ?? this.rounds.get(status.id);
    if (!round) {
      const message = `Task ${status.id} is ${status.state}, so there is nothing to cancel.`;
      throw new CrewfoldError('conflict', 'not-running', message);
    }
    round.stop('cancelled', why);

    const paused = this.desk.history.pauseReason();
    if (paused) {
      const message = `Task ${status.id} is stopped, and its status will say so when the pause ends. ${paused}`;
      throw new CrewfoldError('unavailable', 'history-paused', message);
    }
    await round.ended;
    return round.ending ?? status;
  }

  /** With an owner, only if the task is that one's. With a round, only if no later one has been asked for. */
  async ack(ref: string, owner: string | undefined, author: Author, round?: number): Promise<Status> {
    await this.ready();
    const id = await this.desk.team.queue.change(causeOf(author, 'Acknowledge a task'), (draft) =>
      acknowledge(this.desk, draft, ref, { owner, round }),
    );
    return this.shelf.status(id);
  }

  /** The round of this task that is under way. */
  roundOf(id: string): Round | undefined {
    return this.rounds.get(id);
  }

  /** None until it has looked at what was left over. */
  underWay(): UnderWay {
    if (!this.isRecovered) return undefined;
    const standing = (round: Round): StatusFields =>
      this.inHand.has(round)
        ? { state: round.ticket.isClaimed ? 'running' : 'queued', waiting: round.waiting, exit_code: null }
        : atRest(round.ticket, this.desk.term);
    return new Map([...this.rounds].map(([id, round]) => [id, standing(round)]));
  }

  /** Resolves when nothing runs or is queued. `halted` ends them all. */
  async idle(): Promise<void> {
    await this.recovery?.catch(() => {});
    while (this.inHand.size > 0) await Promise.all(this.inHand.values());
  }

  private async enqueue(
    asker: Asker,
    summary: string,
    write: (draft: Draft) => Promise<Ticket>,
  ): Promise<Status> {
    await this.ready();
    const id = await this.desk.team.queue.change(causeOf(asker.author, summary), async (draft) => {
      if (this.rounds.size >= MOST_UNDER_WAY) {
        const message = `${MOST_UNDER_WAY} tasks are queued or running already. Wait for some, or cancel them.`;
        throw new CrewfoldError('unavailable', 'too-many-tasks', message);
      }
      const ticket = await write(draft);
      draft.batch.onStored(() => this.take(new Round(this.desk, ticket, asker.notify)));
      return ticket.id;
    });
    return this.shelf.status(id);
  }

  private async ready(): Promise<void> {
    checkNotPaused(this.desk);
    if (this.desk.halted.aborted)
      throw new CrewfoldError('unavailable', 'closing', 'The hub is stopping. Try again.');
    this.recovery ??= this.recover().catch((error) => {
      this.recovery = undefined;
      throw error;
    });
    await this.recovery;
  }

  private async recover(): Promise<void> {
    const rounds = await leftOver(this.desk);
    const ending = rounds.filter(({ ticket }) => ticket.outcome);
    for (const round of rounds) this.rounds.set(round.id, round);
    for (const round of ending) this.take(round);
    await Promise.allSettled(ending.map(({ ended }) => ended));
    this.isRecovered = true;
    for (const round of rounds) if (this.desk.isServing && !round.ticket.outcome) this.take(round);
  }

  /** A command leaves what an earlier process had queued alone, until it is asked about that very task. */
  private takeIfLeft(id: string, notify?: Notify): Round | undefined {
    const left = this.rounds.get(id);
    if (!left || this.inHand.has(left)) return undefined;
    const round = new Round(this.desk, left.ticket, notify);
    this.take(round);
    return round;
  }

  private take(round: Round): void {
    const { desk } = this;
    if (desk.halted.aborted) round.stop('interrupted', 'The hub was stopped.');
    const driven = Promise.resolve()
      .then(() => drive(desk, this.gate, round, () => this.rounds.delete(round.id)))
      .catch((error) => {
        round.settle(error);
        desk.warn(`Task ${round.id}: ${messageOf(error)}`);
      })
      .finally(() => {
        this.inHand.delete(round);
        this.gate.leave(round);
      });
    this.rounds.set(round.id, round);
    this.inHand.set(round, driven);
  }

  /** Stops the rounds that have lost their owner, their worker or their folder, and starts those that can. */
  private review(): void {
    const { team, halted, warn } = this.desk;
    if (halted.aborted || isPaused(this.desk)) return;
    if (!this.recovery) this.ready().catch((error) => warn(messageOf(error)));
    for (const round of this.inHand.keys()) {
      const asleep = whyAsleep(team, round.ticket.order);
      if (asleep) round.stop('cancelled', asleep);
      if (!team.queue.files.has(statusPath(round.id))) round.stop('cancelled', 'Its folder was deleted.');
    }
    this.gate.admit();
  }
}
