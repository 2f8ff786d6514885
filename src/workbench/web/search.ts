import { z } from 'zod';
import { codeOf, messageOf } from '../../engine/errors.ts';
import { shortened } from '../tool.ts';
import type { Site } from '../workbench.ts';
import { readable } from './content.ts';

const TIMEOUT_MS = 30_000;

interface Service {
  name: string;
  /** In the environment or the vault. */
  setting: string;
  request(value: string, query: string, count: number): Request;
  /** What a 401, 403 or 422 means. */
  refusal?: string;
}

const SERVICES: Service[] = [
  {
    ...{ name: 'SearXNG', setting: 'SEARXNG_URL' },
    refusal: 'Add `json` to `search.formats` in its settings.yml.',
    request: (url, q) =>
      new Request(
        `${url.replace(/(\/search)?\/*$/, '')}/search?${new URLSearchParams({ q, format: 'json' })}`,
      ),
  },
  {
    ...{ name: 'Brave Search', setting: 'BRAVE_API_KEY' },
    request: (key, q, count) =>
      new Request(
        `https://api.search.brave.com/res/v1/web/search?${new URLSearchParams({ q, count: `${count}` })}`,
        {
          headers: { accept: 'application/json', 'x-subscription-token': key },
        },
      ),
  },
  {
    ...{ name: 'Tavily', setting: 'TAVILY_API_KEY' },
    request: (key, query, count) =>
      new Request('https://api.tavily.com/search', {
        method: 'POST',
        headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
        body: JSON.stringify({ query, max_results: count }),
      }),
  },
];

const Words = z.string().nullish();
const Results = z.array(z.object({ url: Words, title: Words, content: Words, description: Words }));
const Answer = z.object({ results: Results.optional(), web: z.object({ results: Results }).optional() });

const NONE =
  'no search service is set up. If you have a web search of your own, use that. The user can set one up with ' +
  '`crewfold vault set BRAVE_API_KEY` or `TAVILY_API_KEY`, or with SEARXNG_URL in the environment.';

/** Asks the first service that the user has set up. Its address is theirs, so it may be a private one. */
export async function searchWeb(
  site: Pick<Site, 'env' | 'secret'>,
  { query, count }: { query: string; count: number },
  signal: AbortSignal,
  send: typeof fetch = fetch,
): Promise<string> {
  const settingOf = ({ setting }: Service) => (site.env[setting] || site.secret(setting))?.trim();
  const service = SERVICES.find(settingOf);
  if (!service) throw new Error(NONE);
  const { name, setting, refusal = `Check ${setting}.` } = service;
  const failure = (cause: string) => new Error(`${name} ${cause}`);
  let request: Request;
  try {
    request = service.request(settingOf(service) ?? '', query, count);
  } catch {
    // The error would repeat the key.
    throw failure(`cannot be asked, since ${setting} is malformed.`);
  }
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
  const response = await send(request, { redirect: 'manual', signal: inTime }).catch((error) => {
    signal.throwIfAborted();
    throw failure(`cannot be reached (${codeOf(error.cause) ?? messageOf(error)}).`);
  });
  const answer = Answer.safeParse(await response.json().catch(() => undefined)).data;
  if (!response.ok)
    throw failure(
      `answered with HTTP ${response.status}. ${[401, 403, 422].includes(response.status) ? refusal : ''}`.trim(),
    );
  if (!answer) throw failure(`answered with something other than results. Check ${setting}.`);
  const results = (answer.web?.results ?? answer.results ?? []).filter(({ url }) => url).slice(0, count);
  const entries = results.map(async ({ title, url, content, description }) =>
    shortened(`${title ?? ''}\n${url}\n${content ?? (await readable(description ?? ''))}`.trim(), 1500),
  );
  return (await Promise.all(entries)).join('\n\n') || 'Nothing was found.';
}
