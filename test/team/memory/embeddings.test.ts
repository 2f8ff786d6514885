import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { startEmbeddingServer } from '../../support/embedding-server.ts';
import { memoryHub, otherFacts } from '../../support/memory-hub.ts';

const NUTS = { 'memory/nuts.md': 'Allergic to walnuts.\n', 'memory/home.md': 'Lives in Porto.\n' };

async function embedding(files: Record<string, string> = NUTS, path = '') {
  const [hub, server] = [await memoryHub(files), await startEmbeddingServer()];
  const status = () => hub.call('memory/embeddings');
  const done = () => expect.poll(async () => (await status()).pending).toBe(0);
  const recall = (q: string, more = {}) => hub.call('recall', { q, ...more });
  const found = async (q: string, more = {}) =>
    (await recall(q, more)).hits.map(({ id }: { id: string }) => id);
  await hub.call('memory/embeddings/set', { url: server.url + path, model: 'scripted', keyEnv: 'EMBED_KEY' });
  await done();
  return { hub, server, status, done, recall, found };
}

test.each(['', '/v1/', '/v1/embeddings', '/api/embed'])(
  'a fact is found by meaning, and unrelated ones are not, with the URL path "%s"',
  async (path) => {
    const { hub, server, recall, found } = await embedding(NUTS, path);
    expect(await found('snack')).toEqual(['nuts']);
    expect(await found('volcano')).toEqual([]);
    expect(await hub.call('search', { q: 'address', in: 'facts' })).toMatchObject([{ id: 'home' }]);
    expect((await recall('snack', { explain: true })).hits[0].why[0].reason).toContain('meaning');
    expect([...server.keys]).toEqual(['Bearer k-123']);
  },
);

test('meaning finds nothing that is private, retired or waits for a yes', async () => {
  const { found } = await embedding({
    'memory/own.md': '---\nprivate: researcher\n---\nAllergic to cats.\n',
    'memory/old.md': '---\nuntil: 2020-06-01\n---\nAllergic to milk.\n',
    'memory/guess.md': '---\nconfirmed: false\n---\nAllergic to dust.\n',
  });
  expect(await found('snack', { agent: 'assistant' })).toEqual([]);
  expect(await found('snack', { agent: 'researcher' })).toEqual(['own']);
  expect(await found('snack', { agent: 'assistant', asOf: '2020-01-01' })).toEqual(['old']);
});

test('a text is embedded once, across restarts, and a secret never', async () => {
  const token = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
  const { hub, server, status, done, found } = await embedding({
    ...NUTS,
    'memory/key.md': `Use ${token}\n`,
  });
  await found(`Is ${token} mine?`);
  expect(server.texts.join()).not.toContain('ghp_');
  server.texts.length = 0;
  await hub.restart();
  hub.write({
    'memory/nuts.md': '---\nimportance: 3\n---\nAllergic to walnuts.\n',
    'memory/home.md': 'Has a bicycle.\n',
  });
  await done();
  expect(server.texts).toEqual(['Has a bicycle.']);
  expect(await status()).toMatchObject({ embedded: 2, skipped: 1, dimensions: 256 });
  expect([await found('ride'), await found('address')]).toEqual([['home'], []]);
  server.texts.length = 0;
  expect(await hub.call('memory/embeddings/off')).toEqual({ on: false });
  expect([await found('ride'), server.texts]).toEqual([[], []]);
});

test('new dimensions rebuild the cache, and are named once', async () => {
  const { hub, server, status, done, recall, found } = await embedding({ ...NUTS, ...otherFacts(100) });
  server.dimensions = 1536;
  expect(await recall('walnuts')).toMatchObject({
    hits: [{ id: 'nuts' }],
    warnings: [expect.stringContaining('1536 dimensions, not 256')],
  });
  await done();
  expect(await found('snack')).toEqual(['nuts']);
  expect(await status()).toMatchObject({ embedded: 102, dimensions: 1536 });
  expect(hub.warnings.filter((it) => it.includes('embedding'))).toHaveLength(1);
});

test.each<[string, (response: ServerResponse) => unknown, string]>([
  ['hangs', () => true, 'did not answer in time'],
  ['drops the connection', (response) => response.destroy(), 'gave no answer'],
  ['answers rubbish', (response) => response.end('<html>'), 'one vector for each text'],
  ['refuses the key', (response) => response.writeHead(401).end('k-123 is wrong'), '401 ([key] is wrong)'],
])('with a server that %s, turns go on by words, and the cause is named once', async (_, fault, cause) => {
  const { hub, server, recall } = await embedding({ ...NUTS, ...otherFacts() });
  server.fault = fault;
  expect(await recall('walnuts')).toMatchObject({
    hits: [{ id: 'nuts' }],
    warnings: [expect.stringContaining(cause)],
  });
  for (const text of ['Any walnuts?', 'More walnuts?'])
    expect(await hub.say('assistant', text)).toContain('Allergic');
  const messages: { text: string }[] = await hub.call('messages', { conversation: 'assistant' });
  expect(messages.filter(({ text }) => text.includes(cause))).toHaveLength(1);
  expect(hub.warnings.filter((it) => it.includes('embedding'))).toEqual([expect.stringContaining(cause)]);
});

test('a hub catches up by itself once the server is back', async () => {
  const { hub, server, status, done, found } = await embedding();
  server.fault = (response) => response.writeHead(503).end();
  hub.write({ 'memory/bike.md': 'Has a bicycle.\n' });
  await expect.poll(async () => (await status()).problem).toContain('503');
  server.fault = undefined;
  await done();
  await expect.poll(() => found('ride')).toEqual(['bike']);
  expect((await status()).problem).toBeUndefined();
});

test('batches and texts shrink to what the server takes, and one that it refuses holds up no other', async () => {
  const { hub, server, status, done, found } = await embedding();
  server.fault = (response, input) =>
    (input.length > 4 || input.some((text) => text.length > 600 || text === 'Poison.')) &&
    response.writeHead(400).end();
  hub.write({
    ...otherFacts(20),
    'memory/bad.md': 'Poison.\n',
    'memory/bike.md': `A bicycle. ${'Blue. '.repeat(900)}\n`,
  });
  await done();
  expect(await status()).toMatchObject({ embedded: 23, skipped: 1 });
  expect(await found('ride')).toEqual(['bike']);
});

test('a server that keeps changing its dimensions is given up on', async () => {
  const { hub, server } = await embedding({ ...NUTS, ...otherFacts(100) });
  server.fault = () => void server.dimensions++;
  await expect(hub.call('memory/embed')).rejects.toThrow('keeps changing');
});
