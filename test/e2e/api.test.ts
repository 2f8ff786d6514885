import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { newTeam } from '../support/crewfold.ts';

async function serve(files: Record<string, string> = {}) {
  const team = await newTeam(files);
  const token = (await team.run('token')).stdout.trim();
  const hub = await team.serve();
  const call = (route: string, body?: unknown, bearer = token) =>
    fetch(`${hub.origin}/api/${route}`, {
      headers: { authorization: `Bearer ${bearer}` },
      ...(body !== undefined && {
        method: 'POST',
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    });
  return { team, hub, call, json: async (route: string, body?: unknown) => (await call(route, body)).json() };
}

test('the API gives what the commands give, and a save counts in the very next request', async () => {
  const { team, json } = await serve({
    'memory/people/мама.md': '---\ntags: [family]\n---\nЛюбит тюльпаны.',
  });
  expect(await json('facts?tags=family')).toEqual(await team.json('list', 'facts'));
  expect(await json('search?q=тюльпан&in=facts&limit=1')).toEqual(
    await team.json('search', 'тюльпан', '--in', 'facts'),
  );
  for (let n = 0; n < 50; n++) {
    team.write({ 'memory/people/мама.md': `Version ${n}.` });
    for (const id of ['people/мама', 'people%2Fмама'])
      expect(await json(`facts/${id}`)).toMatchObject({ text: `Version ${n}.` });
  }
});

test('every request needs a token, and a paired device may not change this one', async () => {
  const { hub, call, json } = await serve();
  for (const route of ['', '/api/agents', '/api/changes', '/api/openapi.json']) {
    expect((await fetch(hub.origin + route)).status).toBe(401);
  }
  expect((await call('agents', undefined, 'wrong')).status).toBe(401);
  const [refusal] = await once(new WebSocket(`${hub.origin.replace('http', 'ws')}/api/sync`), 'error');
  expect(refusal.message).toContain('401');

  const code = new URL((await json('pair', {})).url).hash.slice(1);
  expect((await call('agents', undefined, code)).status).toBe(403);
  const { token } = await (await call('pair/redeem', { id: 'abcdef012345', name: 'laptop' }, code)).json();
  expect((await call('history', undefined, token)).status).toBe(200);
  expect((await call('token', undefined, token)).status).toBe(403);
  expect((await call('brains/add', { name: 'x', kind: 'openai' }, token)).status).toBe(403);
});

test('errors have a status, a code and a message', async () => {
  const { call } = await serve();
  const cases = [
    ['agents/nobody', undefined, 404, 'no-item'],
    ['nothing', undefined, 404, 'no-route'],
    ['search', undefined, 400, 'bad-input'],
    ['set', '{', 400, 'bad-input'],
    ['set', { path: '.git/config', fields: { a: 1 } }, 400, 'bad-path'],
    ['say', { agent: 'assistant', text: 'hi' }, 503, 'no-brain'],
    ['set', ' '.repeat(2 * 1024 * 1024 + 1), 413, 'body-too-large'],
  ] as const;
  for (const [route, body, status, code] of cases) {
    const response = await call(route, body);
    expect([response.status, (await response.json()).error]).toMatchObject([
      status,
      { code, message: expect.any(String) },
    ]);
  }
});

test('the change stream tells of a hand edit, and ends with the hub', async () => {
  const { team, hub, call } = await serve();
  const response = await call('changes');
  let received = '';
  const reading = (async () => {
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) received += text;
  })();
  await expect.poll(() => received).toContain('event: ready');
  team.write({ 'agents/cook.md': 'You cook.' });
  await expect.poll(() => /^event: change\ndata: (.*)$/m.exec(received)?.[1]).toBeDefined();
  expect(received).toMatch(/"type":"added".*"id":"cook"/);
  expect(await hub.stop()).toMatchObject({ code: 0 });
  await reading;
});

test('a message with an id runs once, across a restart too', async () => {
  const { team, hub, call, json } = await serve();
  const model = await team.addBrain(() => ({ text: 'Yes.' }));
  const message = { agent: 'assistant', text: 'hi', id: 'phone-1' };
  const { turn } = await json('say', message);
  await hub.stop();
  await team.serve();
  expect((await (await call('say', message)).json()).error).toMatchObject({
    code: 'already-claimed',
    details: { turn },
  });
  expect(model.requests).toHaveLength(1);
});

test('the OpenAPI description has the routes with their schemas', async () => {
  const { paths } = await (await serve()).json('openapi.json');
  expect(paths['/api/facts/{id}'].get.parameters).toMatchObject([{ name: 'id', in: 'path', required: true }]);
  expect(paths['/api/say'].post.requestBody.content['application/json'].schema.required).toEqual([
    'agent',
    'text',
  ]);
  expect(JSON.stringify(paths['/api/agents'].get.responses[200])).toContain('initiative');
});
