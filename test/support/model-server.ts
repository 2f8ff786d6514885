import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { FORMATS, type Format, type Prompt, type Reply } from './model-formats.ts';

export interface ModelRequest extends Prompt {
  headers: IncomingHttpHeaders;
  /** Counts from 0, over the server's life. */
  index: number;
  path: string;
  model: string;
  body: Record<string, unknown>;
}

export interface Step extends Reply {
  /**
   * `hang`, `cut` (socket destroyed) and `end-early` (closed cleanly) strike after the text and calls, in
   * place of the finish event. With nothing to send, `hang` sends no headers either. An object is the whole
   * HTTP answer: `body` as it is, or else `message` in an error object.
   */
  fail?:
    | 'hang'
    | 'cut'
    | 'end-early'
    | { status: number; message?: string; body?: string; headers?: Record<string, string> };
}

export type Script = (request: ModelRequest) => Step | Promise<Step>;

export interface ModelServer {
  /** An origin, which suits every kind of brain. */
  url: string;
  requests: ModelRequest[];
  /** How many requests are neither answered in full nor given up by the client. */
  readonly open: number;
  close(): Promise<void>;
}

/** A loopback server that streams scripted replies as Messages, Chat Completions or Responses. */
export async function startModelServer(script: Script): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  let open = 0;
  const server = createServer(async (incoming, response) => {
    open++;
    response.on('close', () => open--);
    const path = incoming.url ?? '';
    const format = FORMATS.get(path.replace(/\?.*/, ''));
    if (!format) return void response.writeHead(404).end('404 page not found');
    try {
      const body = (await json(incoming)) as Record<string, unknown>;
      const { headers } = incoming;
      const model = String(body.model);
      const request = { ...format.read(body), headers, index: requests.length, path, model, body };
      requests.push(request);
      answer(response, format, await script(request), request);
    } catch (error) {
      response.writeHead(500).end(`The script failed: ${error}`);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    get open() {
      return open;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function answer(response: ServerResponse, format: Format, step: Step, request: ModelRequest): void {
  const { fail } = step;
  if (typeof fail === 'object') {
    const error = { type: 'error', error: { message: fail.message ?? 'A scripted failure' } };
    response.writeHead(fail.status, { 'content-type': 'application/json', ...fail.headers });
    response.end(fail.body ?? JSON.stringify(error));
    return;
  }
  if (fail === 'hang' && step.text === undefined && !step.calls) return;

  // A script names a hub tool as the hub does, and a CLI puts the MCP server's name before that.
  const offered = (name: string) =>
    request.tools.find((tool) => tool.replace(/^(mcp__)?crewhub__?/, '') === name);
  const calls = step.calls?.map((call) => ({
    ...call,
    name: (!call.isOwn && offered(call.name)) || call.name,
  }));
  const { content, finish } = format.write({ ...step, calls }, request.model, request.index);
  const stream = [...content, ...(fail ? [] : finish)].map((event) => {
    if (typeof event === 'string') return `data: ${event}\n\n`;
    return `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
  });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (fail === 'cut') response.write(stream.join(''), () => response.destroy());
  else if (fail === 'hang') response.write(stream.join(''));
  else response.end(stream.join(''));
}
