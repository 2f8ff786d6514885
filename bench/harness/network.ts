import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { afterRow } from './cleanup.ts';

export const LOOPBACK = '127.0.0.1';

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

export interface Meter {
  port: number;
  /** TCP payload so far, both ways together. */
  bytes: number;
}

/** A proxy that counts what passes through it. */
export async function meterFor(port: number): Promise<Meter> {
  const meter = { port: 0, bytes: 0 };
  const sockets = new Set<Socket>();
  const relay = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on('data', (chunk) => {
      meter.bytes += chunk.length;
    });
    from.on('error', () => to.destroy()).pipe(to);
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: LOOPBACK, noDelay: true });
    relay(client, upstream);
    relay(upstream, client);
  });
  meter.port = await listen(server);
  afterRow(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return meter;
}

export type JsonClient = <T>(route: string, body?: object) => Promise<T>;

/** Keeps its connection open. `fetch` would add more time of its own than a quick answer takes. */
export function jsonClient(base: string, headers: Record<string, string> = {}): JsonClient {
  const agent = new Agent({ keepAlive: true });
  afterRow(() => agent.destroy());
  return async (route, body) => {
    const text = await new Promise<string>((resolve, reject) => {
      const options = { agent, headers, method: body ? 'POST' : 'GET', timeout: 60_000 };
      const sent = request(`${base}/${route}`, options, (response) => {
        let text = '';
        response.setEncoding('utf8').on('error', reject);
        response.on('data', (piece) => {
          text += piece;
        });
        response.on('end', () =>
          response.statusCode === 200 ? resolve(text) : reject(new Error(`${route}: ${text}`)),
        );
      });
      sent.on('timeout', () => sent.destroy(new Error(`${route} got no answer.`)));
      sent.on('error', reject).end(body && JSON.stringify(body));
    });
    return JSON.parse(text);
  };
}
