import type { Connection } from '../connection.ts';
import { BrainFailure, quote, retryAfter, UNKNOWN_MODEL } from '../failure.ts';

/** An error that the server sent, as an HTTP status or as an event in its stream. */
export interface Refusal {
  status?: number;
  headers?: Headers;
  body: unknown;
}

const TOO_LONG = /context[ _](length|window|size|limit)|too (long|large|many tokens)|token (count|limit)/i;

export function explainRefusal(refusal: Refusal, connection: Connection, model: string): BrainFailure {
  const { status, headers, body } = refusal;
  const { endpoint, key, keyEnv } = connection;
  const message = field(body, 'message') ?? (typeof body === 'string' && !/^\s*</.test(body) ? body : '');
  const label = `${field(body, 'type') ?? ''} ${field(body, 'code') ?? ''}`;
  const said = message.trim() ? ` The server said: ${quote(message, key)}` : '';
  const details = status === undefined ? {} : { status };

  if (status !== undefined && status >= 300 && status < 400) {
    const location = headers?.get('location') ?? '';
    const target = URL.canParse(location, endpoint.href) ? new URL(location, endpoint) : endpoint;
    return new BrainFailure(
      'brain-redirected',
      `was redirected to ${quote(target.origin + target.pathname, key)}, and a key never follows a redirect. ` +
        'If you trust that address, add the brain again with it as --url.',
      details,
    );
  }
  if (status === 401 || status === 403 || /authentication_error|invalid_api_key/.test(label)) {
    const advice = keyEnv
      ? `had its key refused. Check the key in ${keyEnv}, and if a hub is running, restart it.`
      : 'has no key, and its server wants one. Add the brain again with --key-env.';
    // Servers repeat parts of a wrong key, which cannot be recognised and blanked.
    return new BrainFailure('brain-key-refused', advice + (status === 403 ? said : ''), details);
  }
  if (status === 402 || /insufficient_quota/.test(label)) {
    return new BrainFailure('brain-rate-limited', `is out of credit. Top up its account.${said}`, details);
  }
  if (status === 429 || /rate_limit/.test(label)) {
    const seconds = retryAfter(headers?.get('retry-after'));
    return new BrainFailure(
      'brain-rate-limited',
      `has hit a rate limit. Try again ${seconds === undefined ? 'later' : `in ${seconds} s`}.${said}`,
      { ...details, ...(seconds !== undefined && { retryAfterSeconds: seconds }) },
    );
  }
  if ((status ?? 400) < 500 && (UNKNOWN_MODEL.test(message) || UNKNOWN_MODEL.test(label))) {
    return new BrainFailure(
      'brain-unknown-model',
      `asked for the model ${quote(model, key)}, which its server does not have. ` +
        `Add the brain again with another --model.${said}`,
      details,
    );
  }
  if (status === 404 || status === 405) {
    return new BrainFailure(
      'brain-unreachable',
      `found no API at ${quote(endpoint.origin + endpoint.pathname, key)} (HTTP ${status}). ` +
        `Check its --url and --kind; most servers of other vendors are openai-compatible.${said}`,
      details,
    );
  }
  const http = status === undefined ? '' : ` (HTTP ${status})`;
  if (status === undefined ? /invalid_request|context_length/.test(label) : status < 500) {
    return new BrainFailure(
      'brain-request-refused',
      `had its request refused${http}. Check that its model takes tools and a prompt this long.${said}`,
      { ...details, ...((status === 413 || TOO_LONG.test(`${label} ${message}`)) && { isTooLong: true }) },
    );
  }
  return new BrainFailure(
    'brain-server-error',
    `got an error from its server${http}. Try again later.${said}`,
    details,
  );
}

/** Each format nests its error differently; the innermost value is the most exact. */
function field(body: unknown, name: 'message' | 'type' | 'code', depth = 0): string | undefined {
  if (typeof body !== 'object' || body === null || depth > 3) return undefined;
  const record = body as Record<string, unknown>;
  if (name === 'message' && typeof record.error === 'string') return record.error;
  const own = record[name];
  const inner = field(record.error ?? record.response, name, depth + 1);
  return inner ?? (typeof own === 'string' ? own : undefined);
}
