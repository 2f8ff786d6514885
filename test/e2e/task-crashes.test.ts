import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { ResultOf } from '../../src/hub/actions/actions.ts';
import type { TaskEvent } from '../../src/team/tasks/events.ts';
import { Chance } from '../simulation/chance.ts';
import { TestDevice } from '../support/crewfold.ts';
import { promptOf, TaskHub, taskTeam } from '../support/tasks.ts';
import { filesIn } from '../support/tree.ts';

const SEED = Number(process.env.SEED ?? 1);
const TASKS = Number(process.env.TASKS ?? 8);
const TASKS_A_LIFE = 3;

// Sleeps here choose a moment, or pace a model. A slow machine fails none of them.
const LONGEST_LIFE_MS = 1500;
const LONGEST_STEP_MS = 150;

const LOOK = { text: 'Looking.', calls: [{ name: 'ls', input: {} }] };

test('a task that the host died in is interrupted with its log whole, and one action runs it again', async () => {
  let isWell = false;
  const { device, tasks, server, asked, wakes } = await taskTeam(({ toolResults }) =>
    isWell ? { text: 'Finished' } : toolResults.length === 0 ? LOOK : { fail: 'hang' },
  );
  await device.json('set', 'settings.json', 'tasksAtOnce=1');
  const told: TaskEvent[] = [];
  const request = { dir: tasks.dir, prompt: 'Sort the photos', owner: 'assistant' };
  tasks.post('run', request, (event) => event.type === 'log' && told.push(event.event)).catch(() => {});
  await expect.poll(() => asked()).toHaveLength(2);
  const [id = ''] = await tasks.ids('list');
  const queued = await tasks.start('Then this');
  await tasks.hub.stop('SIGKILL');
  expect(told.map(({ type }) => type)).toEqual(['started', 'brain', 'text', 'tool', 'result']);

  expect(await device.json('task', 'status', id)).toMatchObject({ state: 'interrupted' });
  expect(await device.json('task', 'log', id)).toMatchObject([{ type: 'queued' }, ...told]);
  expect(await device.json('list', 'tasks')).toMatchObject([{ state: 'interrupted' }, { state: 'queued' }]);

  isWell = true;
  await tasks.serve();
  await expect.poll(() => tasks.stateOf(queued)).toBe('done');
  expect(JSON.parse(tasks.file(id, 'status.json') ?? '')).toMatchObject({ state: 'interrupted' });
  expect(tasks.events(id)).toMatchObject([{ type: 'queued' }, ...told, { type: 'finished' }]);
  await expect.poll(() => wakes(id).length === 1 && server.open).toBe(0);
  await tasks.hub.stop();
  await tasks.serve();
  expect(asked()).toHaveLength(3);

  expect(await tasks.post('retry', { id })).toMatchObject({ state: 'done', round: 2, result: 'Finished' });
  expect(asked()[3]?.messages).toMatchObject([
    { text: 'Sort the photos' },
    { text: expect.stringMatching(/ls \{\}.*did not finish/s) },
    { text: 'Sort the photos' },
  ]);
  await expect
    .poll(() => wakes(id).map(promptOf))
    .toEqual([/interrupted/, /Finished/].map((it) => expect.stringMatching(it)));
});

test('with no hub, a command that finds a task cut short runs no other, and leaves its owner to be woken', async () => {
  const { device, tasks, server, wakes } = await taskTeam(() => ({ fail: 'hang' }));
  const cut = await tasks.start('one', { owner: 'assistant', session: 's' });
  const queued = await tasks.start('two', { owner: 'assistant', session: 's' });
  await expect.poll(() => server.open).toBe(1);
  await tasks.hub.stop('SIGKILL');
  expect(await device.json('task', 'cancel', queued)).toMatchObject({ state: 'cancelled' });
  expect(server.requests).toHaveLength(1);
  await tasks.serve();
  for (const id of [cut, queued]) await expect.poll(() => wakes(id).length).toBeGreaterThan(0);
});

test('a hub that is told to stop marks what ran as interrupted, and keeps what was queued', async () => {
  const { device, tasks, server } = await taskTeam(() => ({ fail: 'hang' }));
  const running = tasks.run('one', { session: 's' });
  await expect.poll(() => server.open).toBe(1);
  const queued = tasks.run('two', { session: 's' }).catch((error) => error);
  await expect.poll(() => tasks.ids('list')).toHaveLength(2);
  await tasks.hub.stop();
  expect(await running).toMatchObject({ state: 'interrupted', exit_code: 1 });
  const { code, details } = await queued;
  expect(code).toBe('task-waits');
  device.expectCleanRepository();
  await tasks.serve();
  await expect.poll(() => tasks.stateOf(details.id)).toBe('running');
});

test('no file makes a task run: not a hand edit, a git reset or a clone', async () => {
  const { device, tasks, server, asked, wakes } = await taskTeam((request) =>
    promptOf(request) === 'hang' ? { fail: 'hang' } : { text: 'Done' },
  );
  const done = await tasks.run('one', { owner: 'script' });
  await tasks.hub.stop();
  device.git(
    'reset',
    '--hard',
    device.git('log', '--format=%H', '--diff-filter=A', done.folder).split('\n').at(-2) ?? '',
  );
  expect(tasks.file(done.id, 'status.json')).toContain('"queued"');
  await tasks.serve();
  const byHand = JSON.stringify({ state: 'queued', owner: 'assistant', dir: tasks.dir });
  device.write({ 'tasks/typed/status.json': byHand, 'tasks/typed/prompt-1.txt': 'Typed' });
  for (const id of [done.id, 'typed']) await expect.poll(() => tasks.stateOf(id)).toBe('interrupted');

  const running = await tasks.start('hang', { owner: 'assistant', session: 's' });
  const queued = await tasks.start('two', { owner: 'assistant', session: 's' });
  await expect.poll(() => server.open).toBe(1);
  await tasks.hub.stop('SIGKILL');
  const heir = new TestDevice();
  cpSync(device.root, heir.root, { recursive: true });
  await heir.json('brain', 'add', 'test', '--kind', 'openai-compatible', '--url', server.url, '--model', 'm');
  await heir.json('host', 'take');
  const there = await new TaskHub(heir).serve();
  await expect.poll(() => wakes(running)).toHaveLength(1);
  for (const id of [running, queued, 'typed'])
    await expect.poll(() => there.file(id, 'status.json')).toContain('"interrupted"');
  await there.hub.stop();
  expect(server.requests).toHaveLength(3);
  expect(asked().map(promptOf)).toEqual(['one', 'hang']);
});

test(
  'with the hub killed at random, no result is lost and each ending wakes its owner once',
  async () => {
    const chance = new Chance(SEED);
    const { device, tasks, asked } = await taskTeam(async (request) => {
      await sleep(chance.below(LONGEST_STEP_MS));
      return request.toolResults.length === 0 ? LOOK : { text: `Result of ${promptOf(request)}` };
    });
    const all = async () => (await tasks.get<ResultOf<'taskList'>>('list', { all: true })).tasks;
    const promised = new Set<string>();
    const returned = new Map<string, string>();
    const ask = (route: string, input: Record<string, unknown>) =>
      tasks
        .post(route, input, (event) => event.type === 'task' && promised.add(event.id))
        .then(({ id, result }) => returned.set(id, result))
        .catch(() => {});
    const retryAll = async () =>
      (await all()).filter(({ state }) => state === 'interrupted').map(({ id }) => ask('retry', { id }));

    let kills = 0;
    for (let count = 0; promised.size < TASKS; kills++) {
      const calls = await retryAll();
      for (let at = 0; at < TASKS_A_LIFE; at++)
        calls.push(ask('run', { dir: tasks.dir, prompt: `job ${count++}`, owner: 'assistant' }));
      await sleep(chance.below(LONGEST_LIFE_MS));
      await tasks.hub.stop('SIGKILL');
      await Promise.all(calls);
      await tasks.serve();
    }
    await Promise.all(await retryAll());
    await expect.poll(async () => (await all()).filter(({ state }) => state !== 'done')).toEqual([]);
    await expect.poll(() => device.json('outbox'), { timeout: 600_000, interval: 200 }).toEqual([]);
    const ended = await all();
    await tasks.hub.stop();

    expect(ended.map(({ id }) => id)).toEqual(expect.arrayContaining([...promised]));
    const dialog = Object.values(filesIn(device.path('conversations/assistant'))).join('');
    for (const { id, title, round } of ended) {
      expect(tasks.file(id, 'result.md')).toBe(`Result of ${title}\n`);
      expect(returned.get(id) ?? `Result of ${title}`).toBe(`Result of ${title}`);
      const began = asked().filter((it) => promptOf(it) === title && it.toolResults.length === 0);
      expect(began.length).toBeLessThanOrEqual(round);
      expect(tasks.events(id).filter(({ type }) => type === 'finished')).toHaveLength(round);
      for (let at = 1; at <= round; at++) {
        const states = tasks.runs(`task:${id}#${at}`).map(({ state }) => state);
        expect(states).toEqual(['claimed', at === round ? 'done' : 'interrupted']);
        expect(tasks.runs(`${id}#${at}`).filter(({ state }) => state === 'claimed')).toHaveLength(1);
        expect(dialog.split(`"${id}#${at}"`)).toHaveLength(2);
      }
    }
    device.expectCleanRepository();
    const rounds = ended.reduce((sum, { round }) => sum + round, 0);
    if (process.env.TASKS) console.log(`${ended.length} tasks, ${rounds} rounds, ${kills} kills`);
  },
  120_000 + 10_000 * TASKS,
);
