import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { isPublic } from '../../src/workbench/web/addresses.ts';
import {
  type FetchOptions,
  fetchPage,
  type Network,
  SYSTEM_NETWORK,
} from '../../src/workbench/web/fetch-page.ts';
import { searchWeb } from '../../src/workbench/web/search.ts';
import { newBench } from './bench.ts';

const { signal } = new AbortController();
const PUBLIC = '93.184.216.34';

async function serving(answer: RequestListener) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, origin: `http://127.0.0.1:${port}` };
}

/** Names resolve by the table, and every connection goes to the test's own server, whatever its address. */
async function mockWeb(answer: RequestListener, names: Record<string, string[]> = {}) {
  const { port } = await serving(answer);
  const connections: string[] = [];
  const network: Network = {
    resolve: async (host) => (names[host] ?? [PUBLIC]).map((address) => ({ address, family: 4 })),
    get(url, addresses, ending) {
      connections.push(...addresses.map(({ address }) => address));
      const own = new URL(`http://mock.test:${port}${url.pathname}${url.search}`);
      return SYSTEM_NETWORK.get(own, [{ address: '127.0.0.1', family: 4 }], ending);
    },
  };
  const get = (url: string, more: Partial<FetchOptions> = {}) => fetchPage(url, { signal, network, ...more });
  return { connections, get };
}

test('only addresses of the public internet count as public', () => {
  const others = `0.0.0.0 127.0.0.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 word`;
  expect(others.split(/\s+/).filter(isPublic)).toEqual([]);
  expect([PUBLIC, `::ffff:${PUBLIC}`, '64:ff9b::5db8:d822', '2606:2800::1'].map(isPublic)).not.toContain(
    false,
  );
});

test('a private address is never connected to, however it is spelt, named or redirected to', async () => {
  const { get, connections } = await mockWeb(
    ({ url = '' }, response) => response.writeHead(302, { location: url.slice('/?'.length) }).end(),
    { 'inner.test': ['10.0.0.5'], 'mixed.test': [PUBLIC, '192.168.0.1'] },
  );
  const hosts = [
    '10.0.0.5',
    '2130706433',
    '0x7f.1',
    '[::1]',
    '[::ffff:7f00:1]',
    'inner.test',
    'mixed.test',
    'a.test@10.0.0.5',
  ];
  for (const url of hosts.flatMap((host) => [`http://${host}/`, `http://outer.test/?http://${host}/`]))
    await expect(get(url)).rejects.toMatchObject({ code: 'private-address' });
  for (const url of ['file:///a', 'ftp://a.test/', 'a.test', 'http://outer.test/?file:///a'])
    await expect(get(url)).rejects.toMatchObject({ code: 'bad-url' });
  expect(new Set(connections)).toEqual(new Set([PUBLIC]));

  const allows = (origin: string) => origin === 'http://inner.test';
  await expect(get('http://inner.test/?http://inner.test:81/', { allows })).rejects.toMatchObject({
    details: { origin: 'http://inner.test:81' },
  });
});

test('a page comes as readable text in its own encoding, with links that can be followed', async () => {
  const html = `<html><head><meta charset="windows-1251"><style>p{}</style></head><body><script>hidden()</script>
    <h1>Herbs</h1><p>\xf9\xe8 &amp; <a href="../basil">basil</a></p><table><tr><td>1<td>2<tr><td>3</table>`;
  const { get } = await mockWeb(({ url }, response) => {
    if (url === '/') response.writeHead(301, { location: '/a/b' }).end();
    else
      response
        .writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' })
        .end(gzipSync(Buffer.from(html, 'latin1')));
  });
  expect(await get('https://herbs.test')).toEqual({
    ...{ url: 'https://herbs.test/a/b', status: 200, type: 'text/html', isCut: false },
    text: 'Herbs\n\nщи & basil [https://herbs.test/basil]\n\n1 | 2\n3',
  });
});

test('what is endless, slow, binary, missing or too deep ends in a clear answer', async () => {
  const { get } = await mockWeb(({ url }, response) => {
    if (url === '/bomb')
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('a'.repeat(30e6)));
    if (url === '/loop') response.writeHead(302, { location: '/loop' }).end();
    if (url === '/slow') response.write('a');
    if (url === '/cut') response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy());
    if (url === '/picture') response.writeHead(200, { 'content-type': 'image/png' }).write('a');
    if (url === '/gone') response.writeHead(404).end();
    if (url === '/deep')
      response.writeHead(200, { 'content-type': 'text/html' }).end(`Top${'<div>'.repeat(400_000)}`);
  });
  const bomb = await get('http://a.test/bomb');
  expect([bomb.text.length, bomb.isCut]).toEqual([2 * 1024 * 1024, true]);
  await expect(get('http://a.test/loop')).rejects.toThrow(/5 redirects/);
  await expect(get('http://a.test/slow', { timeoutSeconds: 0.05 })).rejects.toThrow(/longer than 0.05 s/);
  await expect(get('http://a.test/slow', { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  await expect(get('http://a.test/cut')).rejects.toThrow(/ECONNRESET/);
  await expect(get('http://a.test/picture')).rejects.toThrow(/image\/png, not text/);
  await expect(get('http://a.test/gone')).rejects.toThrow(/HTTP 404/);
  await expect(get('http://a.test/deep')).rejects.toThrow(/HTML takes too long/);
});

test("a task's fetch says how to allow a private origin, and then reads it in parts", async () => {
  const { origin } = await serving((_, response) => response.end(`${'word '.repeat(9000)}end`));
  const { use, site, events } = await newBench();
  expect(await use('fetch', { url: origin })).toContain(`crewfold approve --address ${origin}`);
  site.approvals.grant({ kind: 'address', what: origin, by: 'user' });
  expect(await use('fetch', { url: origin })).toMatch(
    /word\n\[The page goes on. Fetch it with offset 39999.\]$/,
  );
  expect(await use('fetch', { url: origin, offset: 39999 })).toMatch(/word end$/);
  expect(events).toEqual([{ type: 'outside' }, { type: 'outside' }]);
});

test("a search goes to the user's SearXNG, or says how to set one up", async () => {
  const { origin } = await serving(({ url }, response) => {
    const results = [{ title: 'Basil', url: 'https://herbs.test/', content: url }];
    response.writeHead(url?.includes('basil') ? 200 : 403).end(JSON.stringify({ results }));
  });
  const { use, events } = await newBench({}, {}, { SEARXNG_URL: `${origin}/` });
  expect(await use('web_search', { query: 'basil & co' })).toBe(
    'Basil\nhttps://herbs.test/\n/search?q=basil+%26+co&format=json',
  );
  expect(events).toEqual([{ type: 'outside' }]);
  expect(await use('web_search', { query: 'other' })).toMatch(/HTTP 403.*search\.formats/);
  expect(await (await newBench()).use('web_search', { query: 'basil' })).toMatch(
    /crewfold vault set BRAVE_API_KEY/,
  );
});

test.each([
  {
    ...{ name: 'BRAVE_API_KEY', header: ['x-subscription-token', 'key'], body: '' },
    url: 'https://api.search.brave.com/res/v1/web/search?q=basil&count=3',
    answer: { web: { results: [{ title: 'T', url: 'U', description: '<strong>A</strong> &amp; B' }] } },
  },
  {
    ...{
      name: 'TAVILY_API_KEY',
      header: ['authorization', 'Bearer key'],
      url: 'https://api.tavily.com/search',
    },
    body: '{"query":"basil","max_results":3}',
    answer: { results: [{ title: 'T', url: 'U', content: 'A & B' }] },
  },
])('$name in the vault sets up its service', async ({ name, header, url, body, answer }) => {
  const send: typeof fetch = async (given) => {
    const request = given as Request;
    expect([request.url, await request.text()]).toEqual([url, body]);
    expect([...request.headers]).toContainEqual(header);
    return Response.json(answer);
  };
  const site = { env: {}, secret: (asked: string) => (asked === name ? 'key\n' : undefined) };
  expect(await searchWeb(site, { query: 'basil', count: 3 }, signal, send)).toBe('T\nU\nA & B');
});
