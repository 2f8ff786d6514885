import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { TaskActionEvent } from '../../src/hub/actions/tasks.ts';
import { TestDevice } from '../support/crewfold.ts';
import type { Script, Step } from '../support/model-server.ts';
import { githubToken } from '../support/secrets.ts';
import { promptOf, TaskHub, taskTeam } from '../support/tasks.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const calling =
  (...calls: NonNullable<Step['calls']>): Script =>
  ({ toolResults }) =>
    toolResults.length === 0 ? { text: 'First this.', calls } : { text: 'Done' };

const WRITES = calling({ name: 'write', input: { path: 'out.txt', content: 'Written' } });

test("a task has its worker's instructions and skills, and changes files in its folder", async () => {
  const { tasks, asked } = await taskTeam(
    calling(
      { name: 'load_skill', input: { name: 'bake' } },
      { name: 'write', input: { path: 'a', content: 'b' } },
    ),
    {
      'agents/cook.md': '---\nthinking:\n  tasks:\n    model: for-tasks\n---\nCook with care.\n',
      'skills/bake/SKILL.md': '---\ndescription: Baking\n---\nHeat the oven.\n',
    },
  );
  const done = await tasks.run('Bake', { owner: 'script', agent: 'cook' });
  expect(done).toMatchObject({ owner: 'script', agent: 'cook', result: 'Done' });
  expect(readFileSync(join(tasks.dir, 'a'), 'utf8')).toBe('b');
  expect(asked()[1]).toMatchObject({
    model: 'for-tasks',
    system: expect.stringContaining('Cook with care.'),
  });
  expect(asked()[1]?.toolResults[0]).toContain('Heat the oven.');
  await tasks.run('Bake', { agent: 'cook', model: 'exact', write: false, web: false });
  expect(asked()[2]).toMatchObject({ model: 'exact', tools: ['read', 'ls', 'find', 'grep', 'load_skill'] });
});

test('no secret reaches the model or the folder, and a file keeps the one that it had', async () => {
  const [typed, stored, said] = ['typed', 'stored', 'said'].map(githubToken);
  const { device, tasks, server } = await taskTeam(({ toolResults: [read, written] }) => {
    if (written) return { text: ['It is ', `${said?.slice(0, 9)}`, `${said?.slice(9)}`] };
    const input = { path: './config', content: read };
    return { calls: [{ name: read ? 'write' : 'read', input }] };
  });
  writeFiles(tasks.dir, { config: `token ${stored}\n` });
  const streamed: TaskActionEvent[] = [];
  const done = await tasks.post('run', { dir: tasks.dir, prompt: `Use ${typed}` }, (it) => streamed.push(it));
  expect(done.result).toMatch(/^It is \{\{secret:/);
  await tasks.hub.stop();
  expect(readFileSync(join(tasks.dir, 'config'), 'utf8')).toBe(`token ${stored}\n`);
  const seen = [
    filesIn(device.root),
    device.git('log', '-p'),
    streamed,
    server.requests.map(({ body }) => body),
  ];
  expect(JSON.stringify(seen)).not.toContain('ghp_');
});

test('neither an edit to the status nor a link in place of the folder widens a reply', async () => {
  const { device, tasks } = await taskTeam(WRITES);
  const [dir, elsewhere] = [join(tasks.dir, 'project'), tempFolder()];
  mkdirSync(dir);
  const { id } = await tasks.run('one', { dir, write: false });
  await device.json('set', `tasks/${id}/status.json`, `dir=${elsewhere}`, 'write=true');
  expect(await tasks.post('reply', { id, prompt: 'two' })).toMatchObject({
    state: 'done',
    dir,
    write: false,
  });
  renameSync(dir, `${dir}-old`);
  symlinkSync(elsewhere, dir);
  await tasks.post('reply', { id, prompt: 'three', wait: false });
  await expect.poll(() => tasks.file(id, 'status.json')).toContain('crewfold approve');
  expect([filesIn(tasks.dir), filesIn(elsewhere)].flatMap(Object.keys).join()).not.toContain('out.txt');
});

test("a replica's task waits for the folder's yes on the host, and holds up no other", async () => {
  const { device, tasks } = await taskTeam(WRITES);
  await device.json('set', 'settings.json', 'tasksAtOnce=1');
  const laptop = await new TaskHub(await device.joinedBy()).serve();
  const streamed: TaskActionEvent[] = [];
  const ended = laptop.post('run', { dir: tasks.dir, prompt: 'one' }, (event) => streamed.push(event));
  const approval = () => /crewfold approve (\w+)/.exec(JSON.stringify(streamed))?.[1];
  await expect.poll(approval).toBeDefined();
  const [id] = await laptop.ids('list');
  expect(await tasks.get('status', { id })).toMatchObject({ state: 'queued', waiting: expect.any(String) });
  expect(await tasks.run('two', { dir: '' })).toMatchObject({ state: 'done' });
  expect(existsSync(join(tasks.dir, 'out.txt'))).toBe(false);
  await device.json('approve', approval() ?? '');
  expect(await ended).toMatchObject({ state: 'done', result: 'Done' });
  expect(laptop.file(id ?? '', 'result.md')).toBe('Done\n');
});

test("a command that waits for a yes says so, and stops the timeout's clock", async () => {
  const input = { command: 'exit 0', needs: 'network', reason: 'To install.' };
  const { tasks } = await taskTeam((request) =>
    promptOf(request) === 'hang' ? { fail: 'hang' } : { calls: [{ name: 'bash', input }] },
  );
  // The first task loads what the others then need not.
  await tasks.run('hang', { timeout: 1 });
  const id = await tasks.start('Install', { timeout: 2 });
  await expect.poll(() => tasks.file(id, 'status.json')).toContain('crewfold approve');
  expect(await tasks.run('hang', { timeout: 2 })).toMatchObject({ exit_code: 124 });
  expect(await tasks.stateOf(id)).toBe('running');
  expect(tasks.events(id).at(-1)).toMatchObject({ type: 'waiting' });
  expect(await tasks.post('cancel', { id })).not.toHaveProperty('waiting');
});

test('a chatty task makes few commits, and its log is whole though no file of it is large', async () => {
  const steps = 40;
  const { device, tasks } = await taskTeam(({ index }) => ({
    text: `Step ${index}. ${'Thinking aloud. '.repeat(1200)}`,
    calls: index < steps ? [{ name: 'ls', input: {} }] : undefined,
  }));
  const { id, folder } = await tasks.run('Chat');
  await tasks.post('reply', { id, prompt: 'More' });
  const { events } = await tasks.get('log', { id, limit: 0 });
  const said = events.flatMap(({ type, text }) => (type === 'text' ? Number(/\d+/.exec(text ?? '')) : []));
  expect(said).toEqual([...Array(steps + 2).keys()]);
  await tasks.hub.stop();
  expect(tasks.file(id, 'events-1.jsonl')).toContain('Step 0.');
  expect(device.git('log', '--oneline', folder).trim().split('\n').length).toBeLessThanOrEqual(6);
});

test('a result that a full disk cannot take is saved once there is room', async ({ skip }) => {
  const device = new TestDevice();
  skip(
    spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', device.root]).status !== 0,
    'mounting needs root',
  );
  onTestFinished(() => void spawnSync('umount', ['-l', device.root]));
  const filler = device.path('filler.tmp');
  await device.json('init');
  await device.addBrain(() => {
    expect(() => writeFileSync(filler, new Uint8Array(4 << 20))).toThrow(/ENOSPC/);
    return { text: 'Kept' };
  });
  const tasks = await new TaskHub(device).serve();
  const error = await tasks.run('one').catch((error) => error);
  expect(error).toMatchObject({ message: expect.stringContaining('full'), details: { result: 'Kept' } });
  await expect(tasks.run('two')).rejects.toThrow('full');
  rmSync(filler);
  await expect
    .poll(() => tasks.get('status', { id: error.details.id }))
    .toMatchObject({ state: 'done', result: 'Kept' });
});

test('tasks go on in a folder whose name is in the vault, and the name stays out of the files', async () => {
  const { device, tasks, server } = await taskTeam(({ toolResults }) =>
    toolResults.length > 0 ? { text: 'Read.' } : { calls: [{ name: 'read', input: { path: '.env' } }] },
  );
  writeFiles(tasks.dir, { 'shop2027/.env': 'DATABASE_URL=postgres://app:shop2027@localhost/app\n' });
  const run = (prompt: string) =>
    tasks.post('run', { dir: join(tasks.dir, 'shop2027'), prompt, session: 'db' });
  await run('First');
  await run('Second');
  const { id, state } = await run('Third');
  expect(state).toBe('done');
  expect(JSON.stringify(server.requests.at(-1)?.messages)).toMatch(/First.*Second.*Third/);
  await tasks.hub.stop();
  expect(JSON.stringify(filesIn(device.path(`tasks/${id}`)))).not.toContain('shop2027');
  device.expectCleanRepository();
});
