import { codeOf, messageOf } from '../../engine/errors.ts';
import type { Workbench, WorkbenchEvent } from '../../workbench/workbench.ts';
import type { Agent } from '../agents/agent.ts';
import { definitionOf } from '../agents/definitions.ts';
import type { PlacedWorkbench } from '../machines/machines.ts';
import { briefingFor } from '../memory/context/briefing.ts';
import { ANYONE } from '../memory/context/reader.ts';
import { concealedIn } from '../turns/toolbox.ts';
import { instructionsOf, skillTools } from './briefing.ts';
import { Countdown } from './countdown.ts';
import type { Desk } from './desk.ts';
import { abridged } from './events.ts';
import { forceStatus, placeOf, taskFolder } from './files.ts';
import type { Gate } from './gate.ts';
import { DEFAULT_TIMEOUT_SECONDS, ORDERS, type Order, type Outcome, runKey, TICKETS } from './order.ts';
import { type Rights, rightsOf, thinkingFor } from './rights.ts';
import type { Round } from './round.ts';
import { earlierRounds } from './session.ts';
import { guardedTools } from './tools.ts';

const MOST_CHARACTERS = 2_000_000;
const KEPT_OF_A_FLOOD = 20_000;
const MOST_CALLS = 10_000;

/** A link that has taken the folder's place since leads where the user said no yes. */
function leadsToItself({ workingFolder }: Desk, folder: string): boolean {
  try {
    return workingFolder(folder) === folder;
  } catch {
    return false;
  }
}

/** Takes one round from the queue to its outcome. */
export class Work {
  private readonly countdown: Countdown | undefined;
  /** What the model has written since its last tool call, and before that. */
  private text = '';
  private textBefore = '';
  private calls = 0;

  constructor(
    private readonly desk: Desk,
    private readonly gate: Gate,
    private readonly round: Round,
  ) {
    const { timeout = DEFAULT_TIMEOUT_SECONDS } = round.ticket.order;
    const due = () => round.stop('timeout', `It reached its timeout of ${timeout} s.`);
    this.countdown = timeout > 0 ? new Countdown(timeout * 1000, due) : undefined;
  }

  /** Never rejects, and leaves no process behind. */
  async run(): Promise<Outcome> {
    const { desk, round } = this;
    const thrown = await this.attempt().catch((error: unknown) => round.signal.reason ?? error);
    this.countdown?.hold();
    await this.logText();
    const { brain, model, outside, inputTokens, outputTokens } = round.thought.record();
    const known = { brain, model, outside, inputTokens, outputTokens };
    const failed = (error: unknown, message: string) => ({ code: codeOf(error) ?? 'task-failed', message });
    try {
      const failure = thrown ? failed(thrown, await desk.conceal(messageOf(thrown))) : undefined;
      const text = await desk.conceal(this.textBefore);
      return {
        ...known,
        text: failure?.code === 'endless-output' ? abridged(text, KEPT_OF_A_FLOOD) : text,
        failure,
      };
    } catch (error) {
      const message = `Its result could not be checked for secrets. ${messageOf(error)}`;
      return { ...known, text: '', failure: failed(error, message) };
    }
  }

  private async attempt(): Promise<undefined> {
    const { desk, gate, round } = this;
    const { id, order } = round.ticket;
    await gate.enter(round);
    const worker = order.agent === undefined ? undefined : await definitionOf(desk.team, order.agent);
    const rights = rightsOf(order, worker);
    const { dir: folder, network, outputs } = order;
    const isApproved = order.isApproved && (!folder || leadsToItself(desk, folder));
    const workbench = await desk.machines.workbench(
      worker,
      order.machine,
      {
        ...{ by: taskFolder(order.scratchOf ?? id), folder, isApproved, network },
        ...{ outputs: rights.write ? outputs : undefined, write: rights.write, web: rights.web },
      },
      { signal: round.signal, emit: (event) => this.hear(event) },
    );
    const { lost } = workbench;
    const giveUp = () => round.fail(lost.reason);
    lost.addEventListener('abort', giveUp);
    try {
      lost.throwIfAborted();
      // A yes for the folder can take days, and its place was given to another meanwhile.
      await gate.enter(round);
      await this.claim(workbench, rights);
      await round.journal.commit();
      if (rights.whyReadOnly) await round.journal.add('warning', rights.whyReadOnly);
      this.countdown?.run();
      await this.think(worker, workbench, rights);
    } finally {
      lost.removeEventListener('abort', giveUp);
      this.countdown?.hold();
      await workbench.close().catch((error) => round.journal.add('warning', messageOf(error)));
    }
    return undefined;
  }

  private hear(event: WorkbenchEvent): void {
    const { round, gate, countdown } = this;
    if (event.type === 'outside') return void round.thought.add(event);
    round.standStill(event.type === 'waiting' ? event.message : undefined);
    if (!round.ticket.isClaimed) gate.leave(round);
    else if (event.type === 'waiting') countdown?.hold();
    else countdown?.run();
  }

  private async claim({ folder, machine }: PlacedWorkbench, { write, web }: Rights): Promise<void> {
    const { team, runs, state, conceal } = this.desk;
    const { round } = this;
    const { id, order } = round.ticket;
    // A password may well be the project's name, and a file that held it would be neither synced nor committed.
    const [shown, dir] = [await conceal(folder), await conceal(order.dir || folder)];
    await team.queue.change({ author: round.journal.author }, async (draft) => {
      if (!(await round.journal.writeIn(draft, { type: 'started', text: shown })))
        round.stop('cancelled', 'Its folder was deleted.');
      round.signal.throwIfAborted();
      const started = new Date().toISOString();
      await forceStatus(team, draft, id, {
        ...{
          state: 'running',
          round: order.round,
          dir,
          ...placeOf(machine),
          write,
          web,
          started,
          waiting: undefined,
        },
      });
      // Its files are on that machine, so later rounds go there too.
      draft.batch.put(ORDERS + id, {
        ...((await state.get<Order>(ORDERS + id)) ?? order),
        machine: machine.id,
      });
      await runs.record(draft, {
        key: runKey(id, order.round),
        state: 'claimed',
        task: id,
        agent: order.agent,
      });
      const ticket = { ...round.ticket, isClaimed: true };
      draft.batch.put(TICKETS + id, ticket);
      draft.batch.onStored(() => Object.assign(round, { ticket }));
    });
  }

  private async think(worker: Agent | undefined, workbench: Workbench, rights: Rights): Promise<void> {
    const { desk, round } = this;
    const { journal, thought, signal, ticket } = round;
    const { order, prompt } = ticket;
    const earlier = await earlierRounds(desk, ticket);
    // Its log and result are read by others, so it gets no private fact.
    const facts =
      worker &&
      (await briefingFor(desk, worker, { text: prompt, earlier: earlier.messages, reader: ANYONE }));
    for (const warning of facts?.warnings ?? []) await journal.add('warning', warning);
    if (earlier.outside || order.outside || facts?.outside) thought.add({ type: 'outside' });
    const { wanted, wish } = thinkingFor(order, worker, prompt);
    const tools = [
      ...workbench.tools.filter(({ name }) => rights.allows(name)),
      ...skillTools(desk, worker, round),
    ];
    const events = desk.machines.think(worker, wanted, {
      ...wish,

      instructions: await desk.conceal(instructionsOf(desk.team, worker, workbench.briefing)),
      messages: [...earlier.messages, ...(facts?.messages ?? []), { role: 'user', text: prompt }],
      tools: guardedTools(tools, workbench.folder, desk.conceal, journal),
      web: rights.web && rights.allows('web_search'),
      isTask: true,
      signal,
    });
    for await (const event of events) {
      if (event.type === 'text' && thought.reply.length + event.text.length > MOST_CHARACTERS)
        round.stop('endless-output', 'It was stopped: the model wrote more than 2,000,000 characters.');
      if (event.type === 'tool' && ++this.calls > MOST_CALLS)
        round.stop('endless-output', 'It was stopped: the model made more than 10,000 tool calls.');
      signal.throwIfAborted();
      thought.add(event);
      if (event.type === 'text') this.text += event.text;
      else if (event.type === 'tool') await this.logCall(event.name, event.input);
      else if (event.type === 'warning') await journal.add('warning', event.message);
      else if (event.type === 'brain') {
        journal.set({ brain: event.name });
        await journal.add('brain', event.name);
      }
    }
  }

  /** Only a whole step's text can be scanned: a secret may arrive in pieces. */
  private async logText(): Promise<void> {
    const text = this.text.trim();
    this.text = '';
    if (!text) return;
    this.textBefore = text;
    await this.round.journal.add('text', text);
  }

  private async logCall(name: string, input: unknown): Promise<void> {
    await this.logText();
    await this.round.journal.add('tool', JSON.stringify(await concealedIn(input, this.desk.conceal)), name);
  }
}
