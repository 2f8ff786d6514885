import type { IncomingMessage } from 'node:http';
import { CrewfoldError, codeOf, type ErrorKind, messageOf } from '../engine/errors.ts';

export interface Endpoint {
  origin: string;
  token: string;
  /** Pins the certificate of an HTTPS origin. */
  fingerprint?: string | undefined;
  /** Set for a device that this one is paired with. */
  name?: string;
}

/** Of a request's address and headers. A hub drops the connection after that. */
export const MAX_HEAD_BYTES = 1024 * 1024;

export const REVOKED =
  'no longer knows this device: another has become the host, or this one was revoked. The files here are kept. To sync again, run `crewfold pair` on the current host, and join again.';

export interface ApiRequest {
  method: 'GET' | 'POST';
  /** Below `/api/`. */
  route: string;
  input?: Record<string, unknown>;
  /** Asks for events while the work goes on. */
  emit?: ((event: never) => void) | undefined;
  signal?: AbortSignal;
}

export interface Failure {
  kind: ErrorKind;
  code: string;
  message: string;
  details?: unknown;
}

export function failureOf(error: unknown): Failure {
  if (!(error instanceof CrewfoldError))
    return { kind: 'failed', code: 'internal', message: messageOf(error) };
  return { kind: error.kind, code: error.code, message: error.message, details: error.details };
}

/**
 * Calls a hub. Rejects with its `CrewfoldError`, or with the code `unreachable` if the request never got
 * there and `disconnected` if it may have. Uses `node:http`, since `fetch` takes longer to load than to call.
 */
export async function callApi<T>(endpoint: Endpoint, request: ApiRequest): Promise<T> {
  const { origin, token, name } = endpoint;
  const { method, input = {}, emit, signal } = request;
  const url = new URL(`${origin}/api/${request.route}`);
  for (const [key, value] of method === 'GET' ? Object.entries(input) : []) {
    if (value !== undefined) url.searchParams.set(key, String(value));
  }
  if (url.href.length > MAX_HEAD_BYTES - 1000)
    throw new CrewfoldError(
      'usage',
      'too-long',
      'That is too long to send to the hub: the limit is 1 MiB, URL-encoded.',
    );
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: emit ? 'application/x-ndjson' : 'application/json',
  };
  const secure = url.protocol === 'https:';
  const http = await (secure ? import('node:https') : import('node:http'));
  const connection = secure
    ? { createConnection: (await import('./secure-connection.ts')).secureConnection(endpoint, signal) }
    : { agent: false };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sending = http
        .request(url, { method, headers, signal, ...connection }, resolve)
        .on('error', reject);
      sending.end(method === 'POST' ? JSON.stringify(input) : undefined);
    });
    return (await resultOf(response, emit)) as T;
  } catch (error) {
    if (name !== undefined && codeOf(error) === 'unauthorized')
      throw new CrewfoldError('failed', 'unauthorized', `The host, ${name} at ${origin}, ${REVOKED}`);
    if (error instanceof CrewfoldError) throw error;
    if (signal?.aborted) throw new CrewfoldError('failed', 'stopped', 'Stopped.');
    const never = ['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ENETUNREACH'].includes(codeOf(error) ?? '');
    const message = never
      ? `No hub answers at ${origin}.`
      : `The hub at ${origin} went away before it had answered (${messageOf(error)}). What it had done is kept; see \`crewfold history\`.`;
    throw new CrewfoldError('unavailable', never ? 'unreachable' : 'disconnected', message);
  }
}

async function resultOf(response: IncomingMessage, emit: ApiRequest['emit']): Promise<unknown> {
  const streams = response.headers['content-type']?.includes('ndjson');
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (!streams || !chunk.includes('\n')) continue;
    const lines = text.split('\n');
    text = lines.pop() ?? '';
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.type === 'result') return event.result;
      if (event.type === 'error') throw errorOf(event.error);
      emit?.(event as never);
    }
  }
  if (streams) throw new Error('it ended early');
  const body = JSON.parse(text);
  if (response.statusCode === 200) return body;
  throw errorOf(body.error);
}

const errorOf = ({ kind, code, message, details }: Failure) =>
  new CrewfoldError(kind, code, message, details);
