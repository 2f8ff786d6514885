import { z } from 'zod';
import type { Connection } from '../../../brains/connection.ts';
import { quote } from '../../../brains/failure.ts';
import { CrewfoldError, messageOf } from '../../../engine/errors.ts';

const MOST_BYTES = 32 * 1024 * 1024;
/** What servers answer to a batch or a text that is too long for them. */
const REFUSALS = [400, 413, 422, 500];

const Answer = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(2) })),
});

/** `cause` continues the words `The embedding server …`. */
export const serverFailure = (cause: string, code = 'embeddings-failed'): CrewfoldError =>
  new CrewfoldError('unavailable', code, `The embedding server ${cause}`);

/** One vector for each text, in order and all of one length. A failure names the cause, and never holds the key. */
export async function embed(
  connection: Connection,
  texts: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { endpoint, key } = connection;
  const fail = (cause: string, code?: string) => serverFailure(`at ${endpoint.origin} ${cause}`, code);
  const { status, body } = await post(connection, texts, signal).catch((error) => {
    throw fail(`gave no answer (${quote(messageOf(error?.cause ?? error), key)}). Check that it is running.`);
  });
  if (status !== 200) {
    const advice = status === 401 || status === 403 ? '--key-env' : '--url and --model';
    const code = REFUSALS.includes(status) ? 'embeddings-refused' : undefined;
    throw fail(`answered ${status} (${quote(body, key)}). Check ${advice}.`, code);
  }
  const vectors = vectorsIn(body);
  if (vectors.length === texts.length && vectors.every(({ length }) => length === vectors[0]?.length))
    return vectors;
  throw fail('did not answer with one vector for each text. Check that --model is an embedding model.');
}

async function post({ endpoint, model, key, timeout }: Connection, input: string[], signal: AbortSignal) {
  signal.throwIfAborted();
  const ending = new AbortController();
  const end = () => ending.abort();
  const timer = setTimeout(() => ending.abort(new Error(`nothing in ${timeout} s`)), timeout * 1000);
  signal.addEventListener('abort', end);
  try {
    const response = await fetch(endpoint, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, input, encoding_format: 'float' }),
      // Facts go only where the user said.
      redirect: 'manual',
      signal: ending.signal,
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MOST_BYTES) break;
      chunks.push(chunk);
    }
    return { status: response.status, body: Buffer.concat(chunks).toString() };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
  }
}

function vectorsIn(body: string): number[][] {
  try {
    const { data } = Answer.parse(JSON.parse(body));
    return data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
  } catch {
    return [];
  }
}
