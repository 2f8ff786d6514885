import { nearestEffort } from '../choice.ts';
import { serverArguments, threadConfig, type UsersConfig } from './codex-config.ts';
import { type Driver, type Part, SERVER } from './driver.ts';
import type { Run } from './run.ts';

interface TurnError {
  message: string;
  additionalDetails?: string | null;
  codexErrorInfo?: unknown;
}

interface Message {
  id?: unknown;
  method?: string;
  result?: unknown;
  error?: TurnError;
  params?: {
    delta?: string;
    willRetry?: boolean;
    error?: TurnError;
    item?: { type: string; server?: string; clientId?: string };
    turn?: { status: string; error?: TurnError | null };
    tokenUsage?: { total: { inputTokens: number; outputTokens: number } };
  };
}

interface Model {
  defaultReasoningEffort: string;
  model: string;
  supportedReasoningEfforts: { reasoningEffort: string }[];
}

export const codex: Driver = {
  async open(run, brief) {
    const turn = new TurnReader(run);
    const channel = run.start<Message>(await serverArguments(run), {}, (message) => {
      if (message.id === undefined) return turn.read(message);
      channel.send({ id: message.id, error: { code: -32601, message: 'Crewfold approves nothing.' } });
    });
    const ask = async <Result>(method: string, params: object) => {
      const { result, error } = await channel.ask({ method, params });
      if (error) throw run.explain.refusal(error.message);
      return result as Result;
    };

    await ask('initialize', {
      clientInfo: { name: SERVER, version: '1' },
      capabilities: { experimentalApi: true },
    });
    channel.send({ method: 'initialized' });
    const login = await ask<{ account: unknown; requiresOpenaiAuth: boolean }>('account/read', {});
    if (login.requiresOpenaiAuth && !login.account) throw run.explain.signedOut();
    const { config } = await ask<{ config: UsersConfig }>('config/read', {});
    const started = await ask<{ thread: { id: string }; model: string; reasoningEffort: string | null }>(
      'thread/start',
      {
        ...{ cwd: run.cwd, ephemeral: true, approvalPolicy: 'never', sandbox: 'read-only' },
        // With no environment it has no shell and no files.
        environments: [],
        model: brief.model,
        baseInstructions: brief.instructions,
        developerInstructions: '',
        config: threadConfig(brief, config),
      },
    );
    const models = await ask<{ data: Model[] }>('model/list', { includeHidden: true });
    const entry = models.data.find(({ model }) => model === started.model);
    const levels = entry?.supportedReasoningEfforts;
    const effort = nearestEffort(
      brief.effort,
      levels?.map((it) => it.reasoningEffort) ?? ['low', 'medium', 'high'],
    );
    Object.assign(run.facts, {
      model: started.model,
      effort: effort ?? started.reasoningEffort ?? entry?.defaultReasoningEffort,
    });

    const threadId = started.thread.id;
    let current: Promise<{ turn: { id: string } }>;
    let steers = 0;
    return {
      takesImages: true,
      async prompt(input) {
        turn.begin();
        current = ask('turn/start', { threadId, effort, input: input.map(itemOf) });
        await current;
        await turn.ended;
      },
      async steer(input) {
        const [{ ended }, clientUserMessageId] = [turn, `steer-${++steers}`];
        const expectedTurnId = (await current).turn.id;
        await ask('turn/steer', { threadId, expectedTurnId, clientUserMessageId, input: input.map(itemOf) });
        await ended;
        return turn.answered.has(clientUserMessageId);
      },
    };
  },
};

const itemOf = (part: Part) =>
  part.type === 'text'
    ? { ...part, text_elements: [] }
    : { type: 'image', url: `data:${part.mimeType};base64,${part.data}` };

class TurnReader {
  ended = Promise.resolve();
  /** The ids of the messages after which the model spoke. One that comes as a turn ends is only recorded. */
  readonly answered = new Set<string>();
  private recorded: string[] = [];
  private finish = () => {};

  constructor(private readonly run: Run) {}

  begin(): void {
    this.ended = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  read({ method, params: { item, delta, error, turn, tokenUsage, willRetry } = {} }: Message): void {
    const { run } = this;
    if (method === 'item/agentMessage/delta') run.text(delta ?? '');
    else if (method === 'item/started' && item) this.started(item);
    else if (tokenUsage) {
      const { inputTokens, outputTokens } = tokenUsage.total;
      Object.assign(run.facts, { inputTokens, outputTokens });
    } else if (method === 'error' && error) this.fail(error, willRetry);
    else if (method === 'turn/completed' && turn?.status === 'completed') this.finish();
    else if (method === 'turn/completed')
      this.fail(turn?.error ?? { message: `The turn was ${turn?.status}.` });
  }

  private started({ type, server, clientId }: { type: string; server?: string; clientId?: string }): void {
    if (type === 'userMessage') return void this.recorded.push(clientId ?? '');
    for (const id of this.recorded.splice(0)) this.answered.add(id);
    if (type === 'webSearch') this.run.outside();
    if (type === 'agentMessage') this.run.reply.startStep();
    else if (type !== 'reasoning') this.run.mention(server === SERVER);
  }

  /** It may reconnect, which is how it falls back from WebSockets, but it may not sit out a limit. */
  private fail({ message, additionalDetails, codexErrorInfo }: TurnError, willRetry = false): void {
    const failure = this.run.explain.refusal(additionalDetails ?? message, codexErrorInfo);
    if (!willRetry || failure.code === 'brain-rate-limited') this.run.fail(failure);
  }
}
