import type { Brain, BrainEvent, BrainRequest } from '../../brains/brain.ts';
import type { Change, Follower } from '../../engine/changes/change.ts';
import { Serial } from '../../engine/changes/serial.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { pathFault } from '../../engine/files/paths.ts';
import type { History } from '../../engine/history/history.ts';
import { type Agent, agents } from '../agents/agent.ts';
import { writeNote } from '../bots/write-note.ts';
import { addToDialog } from '../conversations/dialog.ts';
import { botFolder } from '../layout.ts';
import { remember } from '../memory/remember.ts';
import { momentOf, type Team } from '../team.ts';
import { promptFor } from './prompt.ts';
import { listFiles, readFile, search } from './reading-tools.ts';
import { recordRun, turnThatClaimed } from './runs.ts';
import { mayUse, type Tool, type TurnContext } from './tool.ts';
import { TurnBases } from './turn-bases.ts';

const TOOLS: Tool[] = [readFile, listFiles, search, writeNote, remember];

export type TurnEvent = Exclude<BrainEvent, { type: 'done' }> | { type: 'warning'; message: string };

export interface Say {
  agent: string;
  text: string;
  /** The message's id. One that has been claimed never runs again. */
  id?: string;
  signal: AbortSignal;
  emit(event: TurnEvent): void;
}

export interface TurnsOptions {
  team: Team;
  history: History;
  device: string;
  brainFor(agent: Agent): Promise<Brain>;
}

interface Thought {
  reply: string;
  model?: string;
  failure?: unknown;
}

/** Runs turns: one at a time for each agent, and those of different agents at once. */
export class Turns implements Follower {
  private readonly lanes = new Map<string, Serial>();
  private readonly running = new Set<TurnBases>();

  constructor(private readonly options: TurnsOptions) {
    options.team.queue.addFollower(this);
  }

  follow(change: Change): void {
    for (const bases of this.running) bases.saw(change);
  }

  async say(say: Say): Promise<{ turn: string; reply: string; brain: string }> {
    const { id } = await this.definitionOf(say.agent);
    const lane = this.lanes.get(id) ?? new Serial();
    this.lanes.set(id, lane);
    return lane.run(async () => {
      const bases = new TurnBases(botFolder(id));
      try {
        return await this.run(say, bases);
      } finally {
        this.running.delete(bases);
      }
    });
  }

  private async run(say: Say, bases: TurnBases) {
    const { team, history, device } = this.options;
    const agent = await this.definitionOf(say.agent);
    const broken = this.errorIn(agent.id);
    if (broken) say.emit({ type: 'warning', message: `${broken} Its last good version is used.` });
    const paused = history.pauseReason();
    if (paused) throw new CrewfoldError('unavailable', 'history-paused', `Turns are paused. ${paused}`);
    const brain = await this.options.brainFor(agent);

    const turn = `t-${crypto.randomUUID().slice(-10)}`;
    const author = { name: agent.id, turn };
    const run = { key: say.id ?? turn, turn, agent: agent.id };
    const context: TurnContext = { team, author, bases, now: () => momentOf(team, new Date()) };
    // A commit that fails keeps its place and its author, and is tried again.
    const commit = (which?: string) =>
      history.commitPending(which).catch((error) => say.emit({ type: 'warning', message: messageOf(error) }));

    const prompt = await team.queue.change({ author }, async (draft) => {
      const earlier = say.id && (await turnThatClaimed(team, say.id));
      if (earlier) {
        const message = `Message ${say.id} was already taken up, in turn ${earlier}.`;
        throw new CrewfoldError('conflict', 'already-claimed', message, { turn: earlier });
      }
      this.running.add(bases);
      const prompt = await promptFor(agent, draft, context);
      await recordRun(draft, device, context.now(), { ...run, state: 'claimed' });
      await addToDialog(draft, agent.id, context.now(), { role: 'user', turn, text: say.text });
      return prompt;
    });
    await commit();

    const { reply, model, failure } = await think(brain, say.emit, {
      instructions: prompt.instructions,
      messages: [...prompt.messages, { role: 'user', text: say.text }],
      tools: TOOLS.filter((tool) => mayUse(agent, tool)).map((tool) => ({
        ...tool,
        run: (input) => tool.run(input, context),
      })),
      model: agent.model,
      signal: say.signal,
    });

    try {
      await team.queue.change({ author }, async (draft) => {
        const now = context.now();
        if (reply)
          await addToDialog(draft, agent.id, now, {
            role: 'agent',
            turn,
            brain: brain.name,
            model,
            text: reply,
          });
        if (failure)
          await addToDialog(draft, agent.id, now, {
            role: 'note',
            turn,
            text: `This turn did not finish. ${messageOf(failure)}`,
          });
        await recordRun(draft, device, now, { ...run, state: failure ? 'failed' : 'done' });
      });
    } catch (error) {
      throw failedTurn(error, 'The reply could not be saved. ', { turn, reply });
    } finally {
      await commit(turn);
    }
    if (failure) throw failedTurn(failure, '', { turn, reply });
    return { turn, reply, brain: brain.name };
  }

  /** As the file is at this moment, whether or not the watcher has reported its last save. */
  private async definitionOf(name: string): Promise<Agent> {
    const { queue, views } = this.options.team;
    const path = views.collection('agents').get(name)?.path ?? `agents/${name}.md`;
    if (!pathFault(path)) await queue.read(path);
    const agent = views.collection('agents').get(name);
    if (agent) return agent;
    const all = views.collection('agents').list();
    const [alike, another] = all.filter((it) =>
      [it.id, it.name].some((as) => as?.toLowerCase() === name.toLowerCase()),
    );
    const broken =
      this.errorIn(name) ?? (queue.leavesOut(path) && !pathFault(path) ? queue.refusal(path) : undefined);
    if (broken) throw new CrewfoldError('failed', 'unreadable-file', broken);
    if (alike && !another) return this.definitionOf(alike.id);
    const message = `There is no agent "${name}". See \`crewfold list agents\`, or write ${path}.`;
    throw new CrewfoldError('not-found', 'no-agent', message);
  }

  private errorIn(id: string): string | undefined {
    const isIts = (path: string) => agents.matches(path) && agents.idOf(path) === id;
    const error = this.options.team.views
      .diagnostics()
      .find((it) => it.severity === 'error' && isIts(it.path));
    return (
      error && `${error.path} cannot be read at line ${error.line}: ${error.message.replace(/\.?$/, '.')}`
    );
  }
}

/** Keeps what was said before a failure. */
async function think(brain: Brain, emit: Say['emit'], request: BrainRequest): Promise<Thought> {
  const thought: Thought = { reply: '' };
  try {
    for await (const event of brain.think(request)) {
      if (event.type === 'done') thought.model = event.model;
      else emit(event);
      if (event.type === 'text') thought.reply += event.text;
    }
  } catch (failure) {
    thought.failure = failure;
  }
  return thought;
}

function failedTurn(error: unknown, lead: string, details: { turn: string; reply: string }): CrewfoldError {
  const known = error instanceof CrewfoldError ? error : undefined;
  const message = `${lead}${messageOf(error)} What turn ${details.turn} did so far is kept, and can be undone.`;
  return new CrewfoldError(known?.kind ?? 'failed', known?.code ?? 'turn-failed', message, {
    ...Object(known?.details),
    ...details,
  });
}
