import type { Change, Draft, Follower } from '../../engine/changes/change.ts';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import type { StateBatch } from '../../engine/state/state-store.ts';
import { withLateness } from '../background/lateness.ts';
import { reportFailure } from '../colleagues/replies.ts';
import type { Conversation } from '../conversations/address.ts';
import { originalOf } from '../conversations/ids.ts';
import { inTurn, type Letter, outbox } from '../conversations/letter.ts';
import { Audience } from './audience.ts';
import { type Delivery, spread, stillWaiting, withdrawn } from './delivery.ts';
import { copiesFor, routeOf, whyOver } from './routing.ts';
import { noteWaiting, shelve, stopLoop, withdraw } from './shelving.ts';
import { type Stage, whyAway } from './stage.ts';
import { sumUp } from './sum-up.ts';
import { Turn } from './turn.ts';

/** A turn on a CLI is a process of some hundred megabytes. */
const MAX_TURNS = 16;
const RETRY_MS = 5000;

/** Delivers the outbox: one turn at a time for each bot and each conversation, the user first. */
export class Dispatcher implements Follower {
  readonly audience = new Audience();
  readonly running = new Set<Turn>();
  /** Work under way, by the id of its message. */
  private readonly inHand = new Map<string, Promise<void>>();
  /** Messages that could not be taken up, as on a full disk. They wait for `retry`. */
  private readonly stuck = new Set<string>();
  private readonly gone: string[] = [];
  /** Messages whose dialog has been told that they wait for a machine. */
  private readonly held = new Set<string>();
  private retry: ReturnType<typeof setTimeout> | undefined;
  private due: Promise<void> | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly warn: (message: string) => void,
  ) {
    stage.team.queue.addFollower(this);
    stage.history.onResume(() => this.wake());
    const unsubscribe = stage.machines.subscribe(() => this.wake());
    stage.halted.addEventListener('abort', () => {
      unsubscribe();
      clearTimeout(this.retry);
      for (const turn of this.running) turn.stop('The hub was stopped.');
    });
    this.wake();
  }

  follow(change: Change, batch: StateBatch): void {
    for (const { bases } of this.running) bases.saw(change);
    batch.onStored(() => {
      // A turn's own claim has its callers seated by the time that this is looked at.
      for (const { path, after } of change.files)
        if (!after && outbox.matches(path)) this.gone.push(outbox.idOf(path));
      this.wake();
    });
  }

  /** Starts a turn on a message that is in no file, unless it has to wait. */
  tryNow(delivery: Delivery, agent: string): boolean {
    const isBehind = this.letters().some(
      ({ from, to }) => from === 'user' && to === delivery.conversation.id,
    );
    if (
      isBehind ||
      this.stage.halted.aborted ||
      whyAway(this.stage, agent) ||
      !this.isFree(agent, delivery.conversation)
    )
      return false;
    this.start(delivery, agent);
    return true;
  }

  /** Resolves when nothing is under way, and nothing that waits can start. */
  async idle(): Promise<void> {
    while (this.due || this.inHand.size > 0) await Promise.all([this.due, ...this.inHand.values()]);
  }

  /** Keeps `idle` waiting for other work too. */
  track(key: string, work: Promise<unknown>): void {
    const failed = (error: unknown) => {
      if (['already-claimed', 'withdrawn'].includes(codeOf(error) ?? '')) return;
      if (!this.stage.team.views.collection('outbox').get(key)) return;
      this.warn(`Message ${key} waits, and will be tried again. ${messageOf(error)}`);
      this.stuck.add(key);
      clearTimeout(this.retry);
      this.retry = setTimeout(() => {
        this.stuck.clear();
        this.wake();
      }, RETRY_MS).unref();
    };
    const ended = work.catch(failed).then(() => {
      this.inHand.delete(key);
      this.wake();
    });
    this.inHand.set(key, ended);
  }

  private wake(): void {
    this.due ??= Promise.resolve().then(() => {
      this.due = undefined;
      this.dispatch();
    });
  }

  private letters(): Letter[] {
    const waiting = this.stage.team.views.collection('outbox').list();
    return waiting.filter(({ id }) => !this.inHand.has(id) && !this.stuck.has(id)).sort(inTurn);
  }

  private dispatch(): void {
    const { team, history } = this.stage;
    for (const turn of this.running) {
      const why = whyOver(team, turn);
      if (why) turn.stop(why);
    }
    for (const id of this.gone.splice(0))
      if (this.audience.unattended().includes(id) && !this.inHand.has(id))
        this.audience.answer(id, Promise.reject(withdrawn(id)));
    const letters = this.letters();
    if (letters.length === 0 || this.stage.halted.aborted || history.pauseReason()) return;
    // A checkout puts files back before it moves HEAD.
    if (history.gitIsWorking()) return;
    for (const letter of letters) this.take(letter);
    for (const turn of this.running) if (this.steersTo(turn).length > 0) turn.nudge();
  }

  private take(letter: Letter): void {
    const { stage } = this;
    const route = routeOf(stage.team, letter);
    if (route.kind === 'wait') {
      if (this.audience.has(letter.id))
        this.audience.answer(letter.id, Promise.reject(stillWaiting(letter.id, route.why)));
      return;
    }
    const delivery = { letter: withLateness(stage.team, letter), conversation: route.conversation };
    if (route.kind === 'group') {
      this.track(letter.id, spread(stage, delivery, copiesFor(stage.team, letter, route.conversation)));
    } else if (route.kind === 'closed') {
      const tell = (draft: Draft) => reportFailure(draft, letter, letter.to, route.why);
      this.track(letter.id, shelve(stage, delivery, 'stopped', route.why, tell));
      this.audience.answer(letter.id, Promise.reject(new CrewfoldError('conflict', 'archived', route.why)));
    } else if (!this.isHeld(delivery, route.agent) && this.isFree(route.agent, route.conversation)) {
      this.held.delete(letter.id);
      const verdict = stage.chains.admit(letter);
      if (verdict === 'run') this.start(delivery, route.agent);
      else this.track(letter.id, stopLoop(stage, delivery, verdict === 'stop'));
    }
  }

  /** While none of the agent's machines is online, the message stays in the outbox. */
  private isHeld(delivery: Delivery, agent: string): boolean {
    const { id } = delivery.letter;
    const why = whyAway(this.stage, agent);
    if (!why) return false;
    const noted = this.held.has(id) ? Promise.resolve() : noteWaiting(this.stage, delivery, why);
    if (!this.held.has(id)) this.track(id, noted);
    this.held.add(id);
    if (this.audience.has(id))
      this.audience.answer(
        id,
        noted.then(() => Promise.reject(stillWaiting(id, why))),
      );
    return true;
  }

  private isFree(agent: string, { id, kind }: Conversation): boolean {
    const isInTheWay = ({ conversation, agent: other }: Turn) =>
      conversation.id === id || (other === agent && kind !== 'job' && conversation.kind !== 'job');
    return this.running.size < MAX_TURNS && ![...this.running].some(isInTheWay);
  }

  /** A background run has other tools and another audience, so the user's message gets a turn of its own. */
  private steersTo({ conversation, first }: Turn): Delivery[] {
    if (conversation.kind === 'group' || first.letter.background) return [];
    return this.letters().flatMap((letter) => {
      const route = letter.from === 'user' && routeOf(this.stage.team, letter);
      const isHere = route && route.kind === 'turn' && route.conversation.id === conversation.id;
      return isHere ? [{ letter, conversation: route.conversation }] : [];
    });
  }

  /** Stopping one member's turn stops those who were to answer after it. */
  private async dropRestOfRound({ wasStopped, first: { letter } }: Turn): Promise<void> {
    if (!wasStopped || !letter.shown || this.stage.halted.aborted) return;
    for (const { id } of this.letters().filter(({ id }) => originalOf(id) === originalOf(letter.id)))
      await withdraw(this.stage, id).catch(() => {});
  }

  private start(delivery: Delivery, agent: string): void {
    const { letter, conversation } = delivery;
    const turn = new Turn(this.stage, agent, delivery, this.audience, (it) => this.steersTo(it));
    this.running.add(turn);
    const outcome = turn
      .run()
      .finally(() => this.dropRestOfRound(turn))
      .finally(() => this.running.delete(turn));
    const ended = outcome.finally(() => {
      for (const id of new Set([letter.id, ...turn.keys])) this.audience.answer(id, outcome);
    });
    const summing = `summary of ${conversation.id}`;
    const sumUpIfLong = () => {
      if (!turn.isLong || this.inHand.has(summing)) return;
      const failed = (error: unknown) => this.warn(`The ${summing} was not made. ${messageOf(error)}`);
      this.track(summing, sumUp(this.stage, agent, conversation.id).catch(failed));
    };
    this.track(letter.id, ended.then(sumUpIfLong));
  }
}
