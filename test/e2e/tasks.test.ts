import { once } from 'node:events';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { ResultOf } from '../../src/hub/actions/actions.ts';
import type { TaskActionEvent } from '../../src/hub/actions/tasks.ts';
import type { ModelRequest, Step } from '../support/model-server.ts';
import { promptOf, taskTeam } from '../support/tasks.ts';
import { filesIn } from '../support/tree.ts';

const echo = (request: ModelRequest): Step =>
  promptOf(request).endsWith('hang') ? { fail: 'hang' } : { text: `Did ${promptOf(request)}` };

const refusal = (code: string) => expect.objectContaining({ code });

test('a follow-up on an acknowledged task is reported too, and the first result is kept', async () => {
  const { device, tasks, asked, wakes } = await taskTeam(echo);
  const streamed: TaskActionEvent[] = [];
  const request = { dir: tasks.dir, prompt: 'one', owner: 'Assistant', session: 'menu' };
  const first = await tasks.post('run', request, (event) => streamed.push(event));
  const { id } = first;
  expect(streamed[0]).toEqual({ type: 'task', id, round: 1 });
  expect(streamed.at(-1)).toMatchObject({ event: { type: 'finished' } });
  expect(first).toMatchObject({ state: 'done', exit_code: 0, owner: 'assistant', result: 'Did one' });
  expect(JSON.parse(tasks.file(id, 'status.json') ?? '')).toMatchObject({
    id,
    dir: tasks.dir,
    brain: 'test',
  });
  expect(tasks.runs(`task:${id}#1`)).toMatchObject([
    { state: 'claimed' },
    { state: 'done', agent: 'assistant', inputTokens: 10, outputTokens: 5 },
  ]);
  await expect.poll(() => wakes(id)).toHaveLength(1);

  await expect(tasks.post('ack', { id, owner: 'none' })).rejects.toEqual(refusal('wrong-owner'));
  await tasks.post('ack', { id: id.slice(-10, -2), owner: 'assistant' });
  expect(await tasks.ids('pending')).toEqual([]);
  expect(await tasks.post('reply', { id, prompt: 'two' })).toMatchObject({ round: 2, result: 'Did two' });
  expect(asked()[1]?.messages.map(({ text }) => text)).toEqual(['one', 'Did one', 'two']);
  expect(await tasks.ids('pending', { owner: 'assistant' })).toEqual([id]);
  await expect
    .poll(() => wakes(id).map(promptOf))
    .toEqual([/Did one/, /Did two/].map((it) => expect.stringMatching(it)));
  expect(filesIn(device.path(`tasks/${id}`))).toMatchObject({
    ...{ 'prompt-1.txt': 'one\n', 'result-1.md': 'Did one\n' },
    ...{ 'prompt-2.txt': 'two\n', 'result.md': 'Did two\n' },
  });
  await tasks.hub.stop();
  device.expectCleanRepository();
});

test('a session goes on only with the same owner and folder, and calls have sessions of their own', async () => {
  const { tasks, asked } = await taskTeam(echo);
  const shown = async (prompt: string, input: object) => {
    const { id, dir } = await tasks.run(prompt, { session: 's', owner: 'script', ...input });
    return {
      id,
      dir,
      texts: asked()
        .at(-1)
        ?.messages.map(({ text }) => text),
    };
  };
  const first = await shown('a', {});
  const unowned = await shown('b', { owner: 'none' });
  const call = await shown('c', { call: true });
  const scratch = await shown('d', { dir: '' });
  expect([unowned, call, scratch].map(({ texts }) => texts)).toEqual([['b'], ['c'], ['d']]);
  expect(await tasks.ids('pending', { owner: 'none' })).toEqual([unowned.id]);
  expect(await tasks.ids('pending', { owner: 'script' })).toEqual([first.id, scratch.id]);
  expect(await tasks.ids('list')).toEqual([scratch.id, unowned.id, first.id]);
  expect(await tasks.ids('list', { all: true })).toContain(call.id);
  expect((await shown('e', {})).texts).toEqual(['a', 'Did a', 'e']);
  expect((await shown('f', { call: true })).texts).toEqual(['c', 'Did c', 'f']);
  expect(await shown('g', { dir: '' })).toMatchObject({ dir: scratch.dir, texts: ['d', 'Did d', 'g'] });
});

test('only so many tasks run at once and one of each session, and those that wait say why', async () => {
  const { device, tasks, server } = await taskTeam(echo);
  await device.json('set', 'settings.json', 'tasksAtOnce=2');
  const first = await tasks.start('hang', { session: 's' });
  const second = await tasks.start('after it', { session: 's' });
  const third = await tasks.start('hang');
  const fourth = await tasks.start('last');
  await expect.poll(() => server.open).toBe(2);
  expect(await tasks.get('status', { id: second })).toMatchObject({
    state: 'queued',
    waiting: expect.stringMatching(/session/),
  });
  await expect.poll(() => tasks.file(fourth, 'status.json')).toContain('tasksAtOnce');
  await expect(tasks.post('reply', { id: first, prompt: 'x' })).rejects.toEqual(refusal('still-running'));
  await expect(tasks.post('ack', { id: first })).rejects.toEqual(refusal('still-running'));

  expect(await tasks.post('cancel', { id: first })).toMatchObject({ state: 'cancelled', exit_code: 130 });
  for (const id of [second, fourth]) await expect.poll(() => tasks.stateOf(id)).toBe('done');
  expect(await tasks.stateOf(third)).toBe('running');
  await expect(tasks.post('cancel', { id: first })).rejects.toEqual(refusal('not-running'));
  await expect(tasks.post('retry', { id: second })).rejects.toEqual(refusal('no-retry'));
});

test('a task that cannot start or finish says why', async () => {
  const flood = { text: Array.from({ length: 30 }, () => 'word '.repeat(20_000)), fail: 'hang' } as const;
  const { device, tasks } = await taskTeam((it) => (promptOf(it) === 'flood' ? flood : echo(it)));
  for (const input of [{ dir: '/' }, { dir: device.home }, { dir: `${tasks.dir}/x` }, { agent: 'nobody' }])
    await expect(tasks.run('a', input)).rejects.toThrow(Object.values(input)[0]);
  expect(await tasks.ids('list')).toEqual([]);
  expect(await tasks.run('hang', { timeout: 0.2 })).toMatchObject({ state: 'failed', exit_code: 124 });
  expect(await tasks.run('a', { brain: 'pi' })).toMatchObject({ exit_code: 1, error_code: 'no-brain' });
  expect(await tasks.run('flood')).toMatchObject({ state: 'failed', error_code: 'endless-output' });
  await expect(tasks.get('status', { id: '2' })).rejects.toEqual(refusal('ambiguous-task'));
});

test('a caller that goes away leaves its task running, unless it is a call', async () => {
  const { tasks, server } = await taskTeam(echo);
  const leaving = new AbortController();
  const ids: string[] = [];
  const calls = [false, true].map((call, at) => {
    const note = (event: TaskActionEvent) => event.type === 'task' && Object.assign(ids, { [at]: event.id });
    return tasks.post('run', { dir: tasks.dir, prompt: 'hang', call }, note, leaving.signal).catch(() => {});
  });
  await expect.poll(() => server.open === 2 && ids.filter(Boolean)).toHaveLength(2);
  leaving.abort();
  await Promise.all(calls);
  await expect.poll(() => Promise.all(ids.map((id) => tasks.stateOf(id)))).toEqual(['running', 'cancelled']);
});

test('archiving an owner cancels its task, and a task whose folder is deleted is not written again', async () => {
  const { device, tasks, server } = await taskTeam(echo);
  const [archived, deleted] = [await tasks.start('hang', { owner: 'researcher' }), await tasks.start('hang')];
  await expect.poll(() => server.open).toBe(2);
  await expect.poll(() => tasks.events(deleted).at(-1)?.type).toBe('brain');
  await device.json('bot', 'archive', 'researcher');
  rmSync(device.path(`tasks/${deleted}`), { recursive: true });
  await expect.poll(() => server.open).toBe(0);
  await expect.poll(() => tasks.stateOf(archived)).toBe('cancelled');
  await expect(tasks.run('a', { owner: 'researcher' })).rejects.toEqual(refusal('archived'));
  await tasks.hub.stop();
  expect(existsSync(device.path(`tasks/${deleted}`))).toBe(false);
});

test('a broken status and a torn log are named, and cost no result', async () => {
  const { device, tasks, server } = await taskTeam(echo, { 'tasks/old/status.json': '{"state": ' });
  const { id } = await tasks.run('one');
  appendFileSync(
    device.path(`tasks/${id}/events.jsonl`),
    Buffer.from('{"type":"text","text":"я').subarray(0, -1),
  );
  await tasks.post('reply', { id, prompt: 'hang', wait: false });
  await expect.poll(() => server.open === 1 && tasks.file(id, 'events.jsonl')).toMatch(/"brain","round":2/);
  const log = await tasks.get<ResultOf<'taskLog'>>('log', { id });
  expect(log.problems).toEqual([expect.stringContaining('events.jsonl:6')]);
  expect(log.events.filter(({ type }) => type === 'queued')).toHaveLength(2);

  device.write({ [`tasks/${id}/status.json`]: '{"note": "mine", "state": running' });
  await expect
    .poll(() => tasks.get('status', { id }))
    .toMatchObject({ state: 'running', problem: expect.stringMatching(/line 1/) });
  expect(await tasks.post('cancel', { id })).toMatchObject({ state: 'cancelled', round: 2, dir: tasks.dir });
  expect(Object.values(filesIn(device.path(`tasks/${id}`)))).toContain('{"note": "mine", "state": running');
  await expect(tasks.post('ack', { id: 'old' })).rejects.toThrow('tasks/old/status.json cannot be read');
  expect(await tasks.get('pending')).toMatchObject({
    tasks: [{ id }],
    problems: [expect.stringContaining('tasks/old')],
  });
  expect(device.read('tasks/old/status.json')).toBe('{"state": ');
});

test('a result that comes while git has another branch out is saved afterwards', async () => {
  let answer = (_step: Step) => {};
  const { device, tasks, server } = await taskTeam(() => new Promise((resolve) => (answer = resolve)));
  const id = await tasks.start('one');
  await expect.poll(() => server.open).toBe(1);
  await expect.poll(() => device.git('switch', '-c', 'aside')).toBeDefined();
  await expect.poll(() => tasks.run('', {}).catch(() => device.json('status'))).toHaveProperty('paused');
  await expect(tasks.run('two')).rejects.toEqual(refusal('history-paused'));
  answer({ text: 'Late' });
  await expect
    .poll(() => tasks.get('status', { id }))
    .toMatchObject({ waiting: expect.stringMatching(/ended/) });
  await tasks.hub.stop('SIGKILL');
  expect(tasks.file(id, 'result.md')).toBeUndefined();
  device.git('switch', '-');
  await tasks.serve();
  await expect.poll(() => tasks.get('status', { id })).toMatchObject({ state: 'done', result: 'Late' });
});

test('the webhook hears that a round has ended and no more, and its failure changes nothing', async () => {
  const heard: unknown[] = [];
  const hook = createServer(async (request, response) => {
    heard.push([request.url, request.headers.authorization, JSON.parse(await text(request))]);
    if (request.url?.startsWith('/down')) request.socket.destroy();
    else response.writeHead(request.url === '/moved' ? 307 : 200, { location: '/hub' }).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void hook.close());
  await once(hook, 'listening');
  const url = `http://127.0.0.1:${(hook.address() as AddressInfo).port}`;
  const env = { PI_NOTIFY_URL: `${url}/hub`, PI_NOTIFY_SECRET: 'of-the-hub' };
  const { device, tasks } = await taskTeam(echo, {}, env);
  for (const input of [{ call: true }, { notify: { off: true } }, { notify: { url } }])
    await tasks.run('a', input);
  const expected: unknown[] = [];
  for (const [path, secret, outcome] of [
    ['/hub', undefined, /^http 200$/],
    ['/moved', 'of-the-caller', /^http 307$/],
    ['/down?key=in-the-url', 'of-the-caller', /^error: \w+$/],
  ] as const) {
    const { id, state } = await tasks.run('a', { notify: secret && { url: url + path, secret } });
    expect(state).toBe('done');
    await expect.poll(() => tasks.events(id).at(-1)?.type).toBe('notify');
    expect(tasks.events(id).at(-1)?.text).toMatch(outcome);
    const body = { source: 'pi-task', id, owner: null, state, exit_code: 0 };
    expected.push([path, `Bearer ${secret ?? 'of-the-hub'}`, body]);
  }
  await tasks.hub.stop();
  expect(heard).toEqual(expected);
  expect(JSON.stringify(filesIn(device.home))).not.toMatch(/of-the-|in-the-url/);
});
