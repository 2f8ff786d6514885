import type { BrainMessage, Steering } from '../../brains/brain.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import type { Agent } from '../agents/agent.ts';
import { definitionOf } from '../agents/definitions.ts';
import { faultsIn } from '../agents/faults.ts';
import { refuseIfSpent } from '../background/budget.ts';
import { webToolsFor } from '../background/web-tools.ts';
import { forModel } from '../conversations/for-model.ts';
import type { Message } from '../conversations/transcript.ts';
import { COMFORTABLE, fitting } from '../conversations/window.ts';
import { botFolder } from '../layout.ts';
import { type Briefing, briefingFor } from '../memory/context/briefing.ts';
import { readerIn } from '../memory/context/reader.ts';
import { shortId } from '../names.ts';
import { momentOf } from '../team.ts';
import type { Audience, TurnResult } from './audience.ts';
import { type Delivery, deliver, messageFrom } from './delivery.ts';
import { recordOutcome } from './outcome.ts';
import { concealed, promptFor } from './prompt.ts';
import { checkNotPaused, resumed, type Stage, toldKey } from './stage.ts';
import { purposeOf, thinkingOf } from './thinking.ts';
import { Thought } from './thought.ts';
import { mayUse, type TurnContext, WEB_SEARCH } from './tool.ts';
import { boundTools, concealedIn, TOOLS } from './toolbox.ts';
import { TurnBases } from './turn-bases.ts';

/** One run of one agent. */
export class Turn implements Steering {
  readonly id = `t-${shortId()}`;
  readonly bases: TurnBases;
  /** The ids of the messages that it has claimed. */
  readonly keys: string[] = [];
  private readonly author;
  private readonly stopping = new AbortController();
  private readonly listeners = new Set<() => void>();
  private readonly thought = new Thought();
  private window: Message[] = [];
  private context: TurnContext | undefined;
  /** The facts that it has been shown. */
  private readonly shown: string[] = [];
  private outsideBefore = false;
  private isThinking = false;

  constructor(
    private readonly stage: Stage,
    readonly agent: string,
    readonly first: Delivery,
    private readonly audience: Audience,
    /** The user's messages that could join it now. */
    private readonly waiting: (turn: Turn) => Delivery[],
  ) {
    this.bases = new TurnBases(botFolder(agent));
    this.author = { name: agent, turn: this.id };
  }

  get conversation() {
    return this.first.conversation;
  }

  get wasStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  get isLong(): boolean {
    return fitting(this.window, COMFORTABLE) < this.window.length;
  }

  /** What it did so far is kept. */
  stop(why = 'It was stopped.'): void {
    this.stopping.abort(new CrewfoldError('failed', 'stopped', why));
  }

  onWaiting(listener: () => void): () => void {
    this.listeners.add(listener);
    if (this.waiting(this).length > 0) queueMicrotask(listener);
    return () => void this.listeners.delete(listener);
  }

  nudge(): void {
    for (const listener of this.listeners) listener();
  }

  async take(): Promise<BrainMessage[]> {
    if (this.waiting(this).length === 0) return [];
    const { team } = this.stage;
    const claimAll = async (draft: Draft) => {
      const taken: Message[] = [];
      for (const delivery of this.isThinking ? this.waiting(this) : [])
        if (!(await this.claim(draft, delivery))) taken.push({ ...messageFrom(delivery.letter), at: '' });
      return taken;
    };
    // After a failure they stay in the outbox, for the next turn.
    const taken = await team.queue.change({ author: this.author }, claimAll).catch(() => []);
    this.outsideBefore ||= taken.some(({ outside }) => outside);
    const messages = await forModel(team, this.agent, taken);
    const safe = await concealed({ instructions: '', messages }, this.stage.conceal);
    return [...(await this.factsFor(taken)), ...safe.messages];
  }

  /** What messages that join it recall, and it has not been shown yet. */
  private async factsFor(taken: Message[]): Promise<BrainMessage[]> {
    const { context, shown, stage, window } = this;
    if (!context || taken.length === 0) return [];
    const asked = {
      text: taken.map(({ text }) => text).join('\n'),
      earlier: window,
      reader: readerIn(context),
      shown,
    };
    const facts = await briefingFor(stage, context.agent, asked);
    this.learn(facts);
    return facts.messages;
  }

  private learn({ lines, outside, warnings }: Briefing): void {
    this.shown.push(...lines);
    if (outside) this.thought.add({ type: 'outside' });
    for (const warning of warnings) this.warn(warning);
  }

  /** Rejects with `keys` empty if the message was not taken up. */
  async run(): Promise<TurnResult> {
    const { team } = this.stage;
    const agent = await definitionOf(team, this.agent);
    const refusal = await team.queue.change(
      { author: this.author },
      async (draft) =>
        (await refuseIfSpent(this.stage, draft, agent, this.first.letter)) ?? this.claim(draft, this.first),
    );
    if (refusal) throw refusal;
    await this.commit();
    const context = this.contextFor(agent);
    this.context = context;
    const failure = await this.think(context).catch((error: unknown) => this.stopping.signal.reason ?? error);
    this.isThinking = false;
    const { brain = '' } = this.thought;
    const details = { turn: this.id, reply: '' };
    try {
      details.reply = await this.stage.conceal(this.thought.reply);
      await this.finish(context, details.reply, failure);
    } catch (error) {
      throw failedTurn(error, 'The reply could not be saved. ', details);
    } finally {
      await this.commit(this.id);
    }
    if (failure !== undefined) throw failedTurn(failure, '', details);
    return { ...details, brain, conversation: this.conversation.id };
  }

  private async claim(draft: Draft, delivery: Delivery): Promise<CrewfoldError | undefined> {
    const notes = await deliver(this.stage, draft, delivery, {
      state: 'claimed',
      turn: this.id,
      agent: this.agent,
    });
    if (notes instanceof CrewfoldError) return notes;
    draft.batch.onStored(() => {
      this.keys.push(delivery.letter.id);
      this.audience.attend(delivery.letter.id, this);
      for (const note of notes) this.warn(note);
    });
    return undefined;
  }

  private contextFor(agent: Agent): TurnContext {
    const { team } = this.stage;
    const { author, bases, conversation, thought } = this;
    return {
      ...{ team, agent, conversation, author, bases, cause: this.first.letter, wroteTo: new Set() },
      stage: this.stage,
      hasReadOutside: () => this.outsideBefore || thought.outside,
      readsOutside: () => thought.add({ type: 'outside' }),
      remembered: (change) => {
        thought.remembered.push(change);
        this.audience.tell(this, { type: 'remembered', ...change });
      },
      conceal: this.stage.conceal,
      now: () => momentOf(team, new Date()),
    };
  }

  private async think(context: TurnContext): Promise<undefined> {
    const { team, machines, conceal, recall, told } = this.stage;
    const { agent, cause } = context;
    for (const fault of faultsIn(team, agent, TOOLS)) this.warn(fault);
    const key = toldKey(agent.id, this.conversation.id);
    const sources = {
      machine: machines.homeOf(agent),
      around: await this.stage.around(agent.id),
      told: told.get(key) ?? [],
    };
    const prompt = await promptFor(context, {
      ...sources,
      conceal,
      recall,
      bases: this.bases,
      text: cause.text,
    });
    this.learn(prompt.facts);
    if (this.conversation.kind !== 'job') told.set(key, prompt.told);
    [this.window, this.outsideBefore, this.isThinking] = [prompt.window, prompt.outside, true];
    const { wanted, wish } = thinkingOf(agent, purposeOf(cause), cause.from === 'user' ? cause.text : '');
    const events = machines.think(agent, wanted, {
      ...wish,
      instructions: prompt.instructions,
      messages: prompt.messages,
      tools: [
        ...boundTools(context, conceal, () => checkNotPaused(this.stage)),
        ...(await webToolsFor(context, this.stopping.signal)),
      ],
      web: mayUse(agent, WEB_SEARCH),
      steering: this,
      signal: this.stopping.signal,
    });
    for await (const event of events) {
      this.thought.add(event);
      if (event.type === 'tool')
        this.audience.tell(this, { ...event, input: await concealedIn(event.input, conceal) });
      else if (event.type === 'text' || event.type === 'warning') this.audience.tell(this, event);
    }
    return undefined;
  }

  private async finish(context: TurnContext, text: string, error: unknown): Promise<void> {
    const { team, runs, history, conceal } = this.stage;
    const pause = history.pauseReason();
    if (pause)
      this.audience.tell(this, {
        type: 'warning',
        message: `The reply is saved when the pause ends. ${pause}`,
      });
    if (pause) await resumed(this.stage, this.stage.halted).then(() => team.settle());
    const isNews = (note: string) => !this.window.some((old) => old.role === 'note' && old.text === note);
    const outcome = {
      keys: this.keys,
      notes: [...this.thought.warnings].filter(isNews),
      reply: { ...this.thought.record(), read: this.audience.isWatching(this) || undefined, text },
      failure: error === undefined ? undefined : await conceal(messageOf(error)),
      wasPaused: pause !== undefined,
    };
    await team.queue.change({ author: this.author }, (draft) => recordOutcome(draft, runs, context, outcome));
  }

  private warn(message: string): void {
    this.thought.add({ type: 'warning', message });
    this.audience.tell(this, { type: 'warning', message });
  }

  /** A commit that fails keeps its place and its author, and is tried again. */
  private async commit(turn?: string): Promise<void> {
    const tell = (error: unknown) => this.audience.tell(this, { type: 'warning', message: messageOf(error) });
    await this.stage.history.commitPending(turn).catch(tell);
  }
}

function failedTurn(error: unknown, lead: string, details: { turn: string; reply: string }): CrewfoldError {
  const known = error instanceof CrewfoldError ? error : undefined;
  const kept = `Your message and what the turn did are kept; \`crewfold retry ${details.turn}\` asks again.`;
  return new CrewfoldError(
    known?.kind ?? 'failed',
    known?.code ?? 'turn-failed',
    `${lead}${messageOf(error)}\n${kept}`,
    {
      ...Object(known?.details),
      ...details,
    },
  );
}
