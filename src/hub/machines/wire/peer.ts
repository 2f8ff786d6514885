import { setMaxListeners } from 'node:events';
import {
  createJSONRPCErrorResponse,
  JSONRPCClient,
  JSONRPCServer,
  JSONRPCServerAndClient,
} from 'json-rpc-2.0';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { CrewfoldError } from '../../../engine/errors.ts';
import { parsed } from '../../../engine/input.ts';
import { inMebibytes } from '../../../engine/limits.ts';
import { failureOf } from '../../api-client.ts';
import { feed, linkOver } from '../../socket.ts';
import { type Answer, Failure, MACHINE_SOCKET, MESSAGES, type Method, type Sent } from './messages.ts';

export type Handlers = { [M in Method]?: (sent: Sent<M>) => Answer<M> | Promise<Answer<M>> };

/** Each piece of a reply is a message, and many turns may run at once. */
const LIMITS = { heartbeatMs: 10_000, messagesPerBeat: 200_000 };
const Envelope = z.object({ job: z.string(), sent: z.unknown() });
const NO_JOB = '';

export const errorFrom = ({ kind, code, message, details }: z.output<typeof Failure>) =>
  new CrewfoldError(kind, code, message, details);

/** JSON-RPC between a host and a machine. Whatever arrives is checked before a handler or a caller sees it. */
export class Peer {
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private readonly handlers = new Map<string, Handlers>();
  private readonly rpc: JSONRPCServerAndClient;

  /** `gone` is the error for what a lost link leaves unanswered. */
  constructor(
    private readonly socket: WebSocket,
    gone: () => CrewfoldError,
  ) {
    setMaxListeners(0, this.closed);
    const link = linkOver(socket);
    const quiet = { errorListener() {} };
    const server = new JSONRPCServer(quiet);
    server.mapErrorToJSONRPCErrorResponse = (id, error) => errorAnswer(id, error);
    const client = new JSONRPCClient((message) => {
      const bytes = Buffer.from(JSON.stringify(message));
      if (bytes.length <= MACHINE_SOCKET.maxPayload) return void link.send(bytes);
      const refusal = errorAnswer(message.id, tooLarge(bytes.length));
      if (message.method) client.receive(refusal);
      else void link.send(Buffer.from(JSON.stringify(refusal)));
    });
    this.rpc = new JSONRPCServerAndClient(server, client, quiet);
    for (const method of Object.keys(MESSAGES) as Method[])
      server.addMethod(method, (params) => this.handle(method, params));
    // A notification has no answer to be refused in, and losing one would change a reply unseen.
    server.applyMiddleware(async (next, request) => {
      try {
        return await next(request);
      } catch (error) {
        if (request.id === undefined) this.close();
        throw error;
      }
    });
    const session = {
      receive: async (bytes: Uint8Array) =>
        void this.rpc.receiveAndSend(JSON.parse(String(bytes))).catch(() => this.close()),
      closed: () => {
        this.closing.abort(gone());
        client.rejectAllPendingRequests('closed');
      },
    };
    feed(socket, session, LIMITS);
  }

  /** Takes the messages of one job, or those outside any. Returns a way to stop. */
  on(handlers: Handlers, job = NO_JOB): () => void {
    if (this.handlers.has(job)) throw new CrewfoldError('conflict', 'job-exists', 'That job is running.');
    this.handlers.set(job, handlers);
    return () => void this.handlers.delete(job);
  }

  /** Rejects with a `CrewfoldError`. */
  async ask<M extends Method>(method: M, sent: Sent<M>, job = NO_JOB): Promise<Answer<M>> {
    this.closed.throwIfAborted();
    const params = envelope(method, sent, job);
    const result = await Promise.resolve(this.rpc.request(method, params)).catch((error) => {
      throw error.data
        ? errorFrom(parsed(Failure, error.data))
        : (this.closed.reason ?? notUnderstood(method));
    });
    return parsed(MESSAGES[method][1], result ?? undefined) as Answer<M>;
  }

  tell<M extends Method>(method: M, sent: Sent<M>, job = NO_JOB): void {
    this.rpc.notify(method, envelope(method, sent, job));
  }

  close(): void {
    this.socket.terminate();
  }

  private async handle(method: Method, params: unknown): Promise<unknown> {
    const { job, sent } = parsed(Envelope, params);
    const [takes, answers] = MESSAGES[method] as readonly [z.ZodType, z.ZodType];
    const handlers = this.handlers.get(job);
    // The two sides end a job at different moments, so its last messages may find nobody.
    if (!handlers && answers instanceof z.ZodVoid) return undefined;
    const handler = handlers?.[method] as ((sent: unknown) => unknown) | undefined;
    if (!handler) throw notUnderstood(method);
    return answers.encode(await handler(parsed(takes, sent)));
  }
}

function envelope(method: Method, sent: unknown, job: string) {
  const { data, error } = (MESSAGES[method][0] as z.ZodType).safeEncode(sent);
  if (!error) return { job, sent: data };
  throw new CrewfoldError(
    'failed',
    'bad-input',
    `It cannot go to another machine. ${z.prettifyError(error)}`,
  );
}

function errorAnswer(id: string | number | null, error: unknown) {
  const failure = failureOf(error);
  const message = failure.message.slice(0, 20_000);
  return createJSONRPCErrorResponse(id, 0, failure.code, Failure.parse({ ...failure, message }));
}

const notUnderstood = (method: string) =>
  new CrewfoldError('failed', 'not-understood', `The other machine did not expect "${method}".`);

function tooLarge(bytes: number): CrewfoldError {
  const message = `It is ${inMebibytes(bytes)}, and at most ${inMebibytes(MACHINE_SOCKET.maxPayload)} can go to another machine at once.`;
  return new CrewfoldError('failed', 'too-large', message);
}
