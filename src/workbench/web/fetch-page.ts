import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { get as getPlain, type IncomingMessage } from 'node:http';
import { get as getSecure } from 'node:https';
import type { LookupFunction } from 'node:net';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import type { Approvals } from '../approvals.ts';
import { addressesOf, type Resolver, systemResolver } from './addresses.ts';
import { type Content, contentOf } from './content.ts';

const MOST_REDIRECTS = 5;
const LONGEST_URL = 8000;
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Crewfold)',
  accept: 'text/html, text/*, application/json, */*;q=0.5',
  'accept-encoding': 'gzip, br',
};

export interface FetchOptions {
  signal: AbortSignal;
  /** Whether the user has approved this origin, so that it may have a private address. */
  allows?: ((origin: string) => boolean) | undefined;
  /** For the whole of it, with redirects. */
  timeoutSeconds?: number | undefined;
  network?: Network | undefined;
}

export interface Network {
  resolve: Resolver;
  /** Sends a GET to one of these addresses, and to no other. */
  get(url: URL, addresses: LookupAddress[], signal: AbortSignal): Promise<IncomingMessage>;
}

export interface Page extends Content {
  /** After redirects. */
  url: string;
  status: number;
}

export const SYSTEM_NETWORK: Network = {
  resolve: systemResolver,
  get: (url, addresses, signal) =>
    new Promise((resolve, reject) => {
      const lookup: LookupFunction = (_host, _options, found) => process.nextTick(found, null, addresses);
      const options = { headers: HEADERS, agent: false, autoSelectFamily: true, lookup, signal };
      (url.protocol === 'https:' ? getSecure : getPlain)(url, options, resolve).on('error', reject);
    }),
};

export const allowedBy = (approvals: Approvals) => (origin: string) =>
  approvals
    .list()
    .some(({ kind, what, state }) => kind === 'address' && state === 'granted' && what === origin);

/** Gets a page as text. Every address is checked before it is connected to, after each redirect too. */
export async function fetchPage(given: string, options: FetchOptions): Promise<Page> {
  const { timeoutSeconds = 30, network = SYSTEM_NETWORK } = options;
  let url = urlOf(given.trim());
  const failure = (cause: string) =>
    new CrewfoldError('unavailable', 'fetch-failed', `${url.origin}${url.pathname} ${cause}.`);
  options.signal.throwIfAborted();
  const ending = new AbortController();
  const { signal } = ending;
  const timer = setTimeout(() => ending.abort(), timeoutSeconds * 1000);
  options.signal.addEventListener('abort', () => ending.abort(), { signal });
  const follow = async (): Promise<Page> => {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const addresses = await addressesOf(url, network.resolve, !!options.allows?.(url.origin));
      signal.throwIfAborted();
      const response = await network.get(url, addresses, signal);
      const { statusCode: status = 0, headers } = response;
      if (status < 300) return { url: url.href, status, ...(await contentOf(response, url)) };
      response.destroy();
      if (status >= 400 || !headers.location) throw failure(`answered with HTTP ${status}`);
      url = urlOf(headers.location, url);
    }
    throw failure(`is still not the end after ${MOST_REDIRECTS} redirects`);
  };
  try {
    // Looking up a name cannot be aborted.
    return await Promise.race([follow(), once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
  } catch (error) {
    options.signal.throwIfAborted();
    if (signal.aborted) throw failure(`took longer than ${timeoutSeconds} s`);
    throw error instanceof CrewfoldError
      ? error
      : failure(`cannot be fetched (${codeOf(error) ?? messageOf(error)})`);
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}

function urlOf(text: string, base?: URL): URL {
  const url = text.length <= LONGEST_URL && URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  const message = `${JSON.stringify(text.slice(0, 200))} is not an http or https URL of at most ${LONGEST_URL} characters.`;
  throw new CrewfoldError('failed', 'bad-url', base ? `The redirect to ${message}` : message);
}
