import {
  type AnyMessage,
  type ClientContext,
  client,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import type { Launch } from './acp.ts';
import { type Brief, SERVER } from './driver.ts';
import type { Run } from './run.ts';

const AUTH_REQUIRED = -32000;

/** Starts the agent. It is offered no files and no terminal, and is allowed only the hub's tools. */
export function connect(run: Run, brief: Brief, { args, env, shows }: Launch): ClientContext {
  let incoming: ReadableStreamDefaultController<AnyMessage>;
  const readable = new ReadableStream<AnyMessage>({
    start(controller) {
      incoming = controller;
    },
  });
  let queue = Promise.resolve();
  const channel = run.start<AnyMessage>(args, env, (message) => {
    if (message.jsonrpc !== '2.0') throw new TypeError('It is not JSON-RPC.');
    const { sessionUpdate, messageId } = Object(Object(message).params?.update);
    const isAsked = shows && sessionUpdate === 'agent_message_chunk' && messageId;
    queue = queue
      .then(async () => {
        if (!isAsked || (await shows(messageId))) incoming.enqueue(message);
      })
      .catch((error) => run.fail(error));
  });
  const writable = new WritableStream<AnyMessage>({ write: (message) => channel.send(message) });
  const calls = new Calls(run, brief);
  return client({ name: SERVER })
    .onRequest('session/request_permission', ({ params }) => calls.decide(params))
    .onNotification('session/update', ({ params }) => calls.read(params.update))
    .connect({ readable, writable }).agent;
}

export async function explained<T>(run: Run, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw error.code === AUTH_REQUIRED
      ? run.explain.signedOut()
      : run.explain.refusal(error.message, error.data);
  }
}

class Calls {
  /** As first announced. A later title may be made from the model's arguments. */
  private readonly titles = new Map<string, string>();
  private messageId: unknown;

  constructor(
    private readonly run: Run,
    private readonly brief: Brief,
  ) {}

  read(update: SessionUpdate): void {
    const { run } = this;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (update.messageId !== this.messageId) run.reply.startStep();
      this.messageId = update.messageId;
      run.text(update.content.text);
    } else if (update.sessionUpdate === 'tool_call' && !this.titles.has(update.toolCallId)) {
      this.titles.set(update.toolCallId, update.title);
      const isHubTool = this.isHubTool(update.title, update.kind);
      // Nothing says for sure what another tool does, so it counts as bringing in outside content.
      if (!isHubTool) run.outside();
      run.mention(isHubTool);
    }
  }

  decide({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const title = this.titles.get(toolCall.toolCallId) ?? toolCall.title ?? '';
    const isAllowed = this.isHubTool(title, toolCall.kind);
    const option = options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
    return {
      outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
    };
  }

  /** The protocol names a call only by a title, which for a shell is the command. So all of it must match. */
  private isHubTool(title: string, kind: string | null | undefined): boolean {
    if (['execute', 'edit', 'delete', 'move'].includes(kind ?? '')) return false;
    return this.brief.toolNames.some((name) =>
      [
        `mcp__${SERVER}__${name}`,
        `${SERVER}_${name}`,
        `${SERVER}/${name}`,
        `${name} (${SERVER} MCP Server)`,
      ].includes(title),
    );
  }
}
