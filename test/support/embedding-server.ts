import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const SUBJECTS = [/allerg|snack|аллерг|перекус/i, /lives|address|住|地址/i, /bicycle|ride/i];

/** As in real models, unrelated texts are alike too: here by about 0.6, and those on one subject by about 0.9. */
function vectorFor(text: string, dimensions: number): number[] {
  let seed = [...text].reduce((sum, sign) => (Math.imul(sum, 31) + (sign.codePointAt(0) ?? 0)) | 0, 7);
  const noise = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
    return (seed / 2 ** 31) * Math.sqrt(3 / dimensions);
  };
  const subject = SUBJECTS.findIndex((words) => words.test(text));
  const vector = Array.from({ length: dimensions }, () => noise() * (subject < 0 ? 0.63 : 0.3));
  return vector.map((value, at) => value + (at === 0 ? 0.77 : at === dimensions - 1 - subject ? 0.55 : 0));
}

/** A loopback `/v1/embeddings`. A `fault` that returns true has dealt with the request. */
export async function startEmbeddingServer() {
  const state = {
    url: '',
    dimensions: 256,
    texts: [] as string[],
    keys: new Set<string | undefined>(),
    fault: undefined as ((response: ServerResponse, input: string[]) => unknown) | undefined,
  };
  const server = createServer(async (request, response) => {
    if (request.url !== '/v1/embeddings') return void response.writeHead(404).end('404 page not found');
    const { input } = (await json(request)) as { input: string[] };
    state.texts.push(...input);
    state.keys.add(request.headers.authorization);
    if (state.fault?.(response, input)) return;
    const data = input.map((text, index) => ({ index, embedding: vectorFor(text, state.dimensions) }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}
