import { z } from 'zod';
import { codeOf } from '../../engine/errors.ts';
import type { Piece } from '../../engine/history/mirror/pieces.ts';
import { callApi, type Endpoint } from '../api-client.ts';

/** How long the host holds a question about its next commit. Proxies tend to cut a request at a minute. */
export const HOLD_MS = 50_000;
const PROBE_MS = 3000;
const ANSWER_MS = 120_000;

export const CommitId = z.string().regex(/^[0-9a-f]{40}$/);

export const Head = z.object({
  tip: CommitId.optional(),
  branch: z.string(),
  shallow: z.array(CommitId).describe('Commits whose parents the host does not have.'),
  term: z.int(),
});
export type Head = z.infer<typeof Head>;

export const Shared = z.object({ commit: CommitId.optional() });

export const WirePiece = z.object({ data: z.string().describe('Base 64.'), last: z.boolean() });
type WirePiece = z.infer<typeof WirePiece>;

export const toWire = ({ data, last }: Piece): WirePiece => ({ data: data.toString('base64'), last });
export const fromWire = ({ data, last }: WirePiece): Piece => ({ data: Buffer.from(data, 'base64'), last });

/** Runs `work` with a signal that follows `signals` and a time limit. On Node 20, `AbortSignal.any` leaks. */
export async function within<T>(
  ms: number,
  signals: readonly AbortSignal[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stopped = new AbortController();
  const stop = () => stopped.abort();
  const timer = setTimeout(stop, ms);
  for (const signal of signals) signal.addEventListener('abort', stop);
  if (signals.some(({ aborted }) => aborted)) stop();
  try {
    return await work(stopped.signal);
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener('abort', stop);
  }
}

/** A call to another hub, which cannot hang for good. */
export function post(
  host: Endpoint,
  route: string,
  input: Record<string, unknown>,
  signals: readonly AbortSignal[],
  ms = ANSWER_MS,
): Promise<unknown> {
  return within(ms, signals, (signal) => callApi(host, { method: 'POST', route, input, signal }));
}

export const isAway = (error: unknown): boolean =>
  ['unreachable', 'disconnected', 'stopped', 'closing'].includes(codeOf(error) ?? '');

/** Fails soon if the host is away. */
export async function askHead(host: Endpoint, signals: readonly AbortSignal[] = []): Promise<Head> {
  return Head.parse(await post(host, 'mirror/head', {}, signals, PROBE_MS));
}
