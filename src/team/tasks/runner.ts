import type { Author, Draft } from '../../engine/changes/change.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import { checkNotPaused } from '../turns/stage.ts';
import { type Desk, isPaused } from './desk.ts';
import { announce, saveEnding } from './ending.ts';
import { patchStatus, type StatusFields, statusPath } from './files.ts';
import { Gate } from './gate.ts';
import { TaskRequest, type Ticket } from './order.ts';
import { atRest, isStillQueued, leftOver } from './recovery.ts';
import { type Asker, firstRound, nextRound, whyAsleep } from './requests.ts';
import { Round } from './round.ts';
import { ownerNamed, type Shelf, type UnderWay } from './shelf.ts';
import { isUnderWay, type Status } from './task.ts';
import { Work } from './work.ts';

export const Reply = TaskRequest.pick({ prompt: true, timeout: true });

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
    return this.enqueue(asker, (draft) => firstRound(this.desk, draft, checked, asker));
  }

  async reply(ref: string, reply: { prompt: string; timeout?: number | undefined }, asker: Asker) {
    const checked = parsed(Reply, reply);
    return this.enqueue(asker, async (draft) =>
      nextRound(this.desk, draft, await this.endedTask(draft, ref), checked, asker),
    );
  }

  /** Runs the last prompt again, as a new round. */
  async retry(ref: string, { timeout }: { timeout?: number | undefined }, asker: Asker): Promise<Status> {
    await this.ready();
    const left = this.rounds.get(this.shelf.find(ref).id);
    if (left && !this.inHand.has(left)) {
      const round = new Round(this.desk, left.ticket, asker.notify);
      this.take(round);
      return this.shelf.status(round.id);
    }
    return this.enqueue(asker, async (draft) => {
      const status = await this.endedTask(draft, ref);
      if (status.state !== 'done') return nextRound(this.desk, draft, status, { timeout }, asker);
      const message = `Task ${status.id} is done, so there is nothing to retry. \`crewfold task reply\` asks for more.`;
      throw new CrewfoldError('conflict', 'no-retry', message);
    });
  }

  /** Resolves once its processes are gone and its ending is saved. */
  async cancel(ref: string, why = 'It was cancelled.'): Promise<Status> {
    if (!this.isRecovered) await this.ready();
    const status = await this.shelf.status(ref);
    const round = this.rounds.get(status.id);
    if (!round) {
      const message = `Task ${status.id} is ${status.state}, so there is nothing to cancel.`;
      throw new CrewfoldError('conflict', 'not-running', message);
    }
    round.stop('cancelled', why);
    if (!this.inHand.has(round)) this.take(round);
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
    const { team } = this.desk;
    await this.ready();
    const id = await team.queue.change({ author }, async (draft) => {
      const status = await this.endedTask(draft, ref, owner);
      if (round !== undefined && round !== status.round) {
        const message = `Task ${status.id} has the result of round ${status.round} by now. Read that first.`;
        throw new CrewfoldError('conflict', 'newer-result', message);
      }
      await patchStatus(team, draft, status.id, { state: status.state, acknowledged: true });
      return status.id;
    });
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

  private async enqueue(asker: Asker, write: (draft: Draft) => Promise<Ticket>): Promise<Status> {
    await this.ready();
    const id = await this.desk.team.queue.change({ author: asker.author }, async (draft) => {
      const ticket = await write(draft);
      draft.batch.onStored(() => this.take(new Round(this.desk, ticket, asker.notify)));
      return ticket.id;
    });
    return this.shelf.status(id);
  }

  private async endedTask(draft: Draft, ref: string, owner?: string): Promise<Status> {
    await draft.read(this.shelf.find(ref).path);
    const status = await this.shelf.status(ref);
    const { id, state } = status;
    if (owner !== undefined && ownerNamed(this.desk.team, owner) !== status.owner) {
      const whose = status.owner === null ? 'has no owner' : `belongs to ${status.owner}`;
      throw new CrewfoldError(
        'conflict',
        'wrong-owner',
        `Task ${id} ${whose}, and the owner given is ${owner}.`,
      );
    }
    if (!isUnderWay(status)) return status;
    const message = `Task ${id} is still ${state}. Wait for it, or end it with \`crewfold task cancel ${id}\`.`;
    throw new CrewfoldError('conflict', 'still-running', message);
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

  private take(round: Round): void {
    const { desk } = this;
    if (desk.halted.aborted) round.stop('interrupted', 'The hub was stopped.');
    const driven = Promise.resolve()
      .then(() => this.drive(round))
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

  private async drive(round: Round): Promise<void> {
    const { desk, gate } = this;
    const { id, journal } = round;
    const asleep = whyAsleep(desk.team, round.ticket.order);
    if (asleep) round.stop('cancelled', asleep);
    // No machine can come online to a command.
    const away = !desk.isServing && gate.whyAway(round);
    if (away) round.stop('interrupted', away);
    const outcome = round.ticket.outcome ?? (await new Work(desk, gate, round).run());
    if (outcome.failure?.code === 'interrupted' && isStillQueued(round.ticket, desk.term)) {
      round.standStill(outcome.failure.message);
      await journal.commit();
      const message = `${outcome.failure.message} Task ${id} stays queued, and \`crewfold serve\` runs it.`;
      return round.settle(new CrewfoldError('unavailable', 'task-waits', message, { id }));
    }
    gate.leave(round);
    const saving = await saveEnding(desk, round, outcome, () => this.rounds.delete(id));
    gate.admit();
    if (saving === 'saved') round.ending = await this.shelf.status(id);

    await journal.commit();
    round.settle(
      saving === 'deleted' && new CrewfoldError('not-found', 'no-task', `Task ${id} was deleted.`),
    );
    if (saving === 'saved') await announce(desk, round, outcome);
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
