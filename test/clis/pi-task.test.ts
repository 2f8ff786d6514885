import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { KEY, processesIn, serve } from '../brains/harness.ts';
import type { Step } from '../support/model-server.ts';
import { idIn, shellWithDoors } from '../support/pi-doors.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';
import { environmentAt } from './clis.ts';

const TASK = '~/tools/pi-call/pi-task';
const RUN = '~/tools/pi-call/pi-run';
const CALL = '~/tools/pi-call/pi-call.mjs';

const write = (path: string) => ({ name: 'write', input: { path, content: 'Written.\n' } });
const namesOf = (tools: string[] = []) => tools.map((name) => name.replace(/^.*__/, ''));

/** A home in which Pi is signed in to DeepSeek, as far as it can tell, and Crewfold has never run. */
async function setUp(script: (home: string) => Step[]) {
  const home = tempFolder({ 'repo/README.md': 'A repository.\n' });
  const model = await serve(script(home));
  const models = ['deepseek-flash', 'deepseek-other'].map((id) => ({ id, reasoning: true }));
  const deepseek = { baseUrl: `${model.url}/v1`, api: 'openai-completions', apiKey: KEY, models };
  writeFiles(home, {
    '.pi/agent/models.json': JSON.stringify({ providers: { deepseek } }),
    '.pi/agent/settings.json': JSON.stringify({
      defaultProvider: 'deepseek',
      defaultModel: 'deepseek-flash',
    }),
  });
  const start = shellWithDoors({ ...environmentAt(home), HOME: home });
  const sh = (...args: Parameters<typeof start>) => start(...args).ended;
  const session = basename(home).toLowerCase();
  onTestFinished(() => rmSync(`/tmp/pi-out/${session}`, { recursive: true, force: true }));
  return { home, model, start, sh, session };
}

async function webhook() {
  const calls: object[] = [];
  const server = createServer(async (request, response) => {
    calls.push({ authorization: request.headers.authorization, body: await json(request) });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const PI_NOTIFY_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { calls, env: { PI_NOTIFY_URL, PI_NOTIFY_SECRET: 'a-shared-word' } };
}

test('pi-task runs a task, notifies, shows it, lets its owner acknowledge it, and takes a reply', async () => {
  const { home, model, sh, session } = await setUp((home) => [
    {
      calls: [
        write('made.md'),
        write(`/tmp/pi-out/${basename(home).toLowerCase()}/report.md`),
        write('../out.md'),
      ],
    },
    { text: 'Two files are written.' },
    { text: 'It is shorter now.' },
  ]);
  const hook = await webhook();
  const ran = await sh(
    `${TASK} run repo "Write on quince" --session ${session} --owner bot-1 --timeout 600`,
    hook.env,
  );
  const id = idIn(ran);
  const result = join(home, `.local/share/crewfold/tasks/${id}/result.md`);
  expect(ran).toEqual({ code: 0, stdout: `TASK ${id}\nSTATE done\nRESULT ${result}\n`, stderr: '' });
  expect(readFileSync(result, 'utf8')).toBe('Two files are written.\n');
  expect(readdirSync(dirname(result)).sort()).toEqual([
    'events.jsonl',
    'prompt-1.txt',
    'result.md',
    'status.json',
  ]);
  const targets = [join(home, 'repo/made.md'), `/tmp/pi-out/${session}/report.md`, join(home, 'out.md')];
  expect(targets.map(existsSync)).toEqual([true, true, false]);
  expect(model.requests[0]).toMatchObject({ model: 'deepseek-flash', body: { reasoning_effort: 'high' } });
  expect(hook.calls).toEqual([
    {
      authorization: 'Bearer a-shared-word',
      body: { source: 'pi-task', id, owner: 'bot-1', state: 'done', exit_code: 0 },
    },
  ]);

  const says = async (words: string) => (await sh(`${TASK} ${words}`)).stdout;
  expect(await says(`status ${id}`)).toMatch(/state: +done.*owner: +bot-1.*duration: .*events:\n.*finished/s);
  expect(await says(`log ${id} -n 30`)).toMatch(/tool write.*notify {2}http 200/s);
  for (const words of ['list', 'list --all', 'list --owner bot-1', 'pending', 'pending --owner bot-1'])
    expect(await says(words)).toContain(`${id}  owner=bot-1  done`);
  for (const words of ['list --all --owner none', 'pending --owner none']) expect(await says(words)).toBe('');
  for (const other of ['bot-2', 'none'])
    expect((await sh(`${TASK} ack ${id} --owner ${other}`)).code).toBe(1);
  expect(await says(`ack ${id} --owner bot-1`)).toBe(`ACK ${id}  owner=bot-1\n`);
  expect(await says('pending --owner bot-1')).toBe('');

  expect((await sh(`${TASK} reply ${id} "Make it shorter"`, { ...hook.env, PI_NOTIFY_OFF: '1' })).code).toBe(
    0,
  );
  expect(JSON.stringify(model.requests[2]?.messages)).toMatch(/quince.*Two files.*Make it shorter/);
  expect(await says('pending --owner bot-1')).toContain(id);
  expect(hook.calls).toHaveLength(1);
});

test('pi-task holds a task to --no-write and --no-web, refuses a reply while it runs, and cancels it', async () => {
  const { home, model, start, sh, session } = await setUp(() => [
    { fail: 'hang' },
    { fail: { status: 400 } },
  ]);
  const running = start(`${TASK} run repo "Look" --session ${session} --no-write --no-web`, {
    PI_TASK_OWNER: 'bot-1',
  });
  await expect.poll(() => model.open).toBe(1);
  const id = idIn(running.output);
  expect(namesOf(model.requests[0]?.tools).sort()).toEqual(['find', 'grep', 'ls', 'read', 'read_more']);
  expect((await sh(`${TASK} list`)).stdout).toContain(`${id}  owner=bot-1  running`);
  expect((await sh(`${TASK} reply ${id} "More"`)).code).toBe(1);
  expect((await sh(`${TASK} cancel ${id}`)).code).toBe(0);
  expect(await running.ended).toMatchObject({
    code: 130,
    stdout: expect.stringContaining('STATE cancelled'),
  });

  const ownerless = await sh(`${TASK} run repo "Fail" --session ${session}`);
  expect(ownerless).toMatchObject({ code: 1, stderr: expect.stringContaining('no owner') });
  expect((await sh(`${TASK} ack ${idIn(ownerless)} --owner none`)).code).toBe(0);
  expect((await sh(`${TASK} run repo "Hurry" --session ${session} --owner bot-1 --timeout 0.1`)).code).toBe(
    124,
  );
  expect(processesIn(join(home, '.local'))).toEqual([]);
});

test('pi-run prints the last reply alone, continues its session, and leaves nothing pending', async () => {
  const { home, model, sh, session } = await setUp(() => [
    { text: 'Let me write.', calls: [{ name: 'bash', input: { command: 'echo made > made.md' } }] },
    { text: 'Written.' },
    { text: 'It was quince.' },
    { fail: 'hang' },
  ]);
  expect(await sh(`${RUN} repo "Write on quince" --session ${session}`)).toEqual({
    code: 0,
    stdout: 'Written.\n',
    stderr: '',
  });
  expect(readFileSync(join(home, 'repo/made.md'), 'utf8')).toBe('made\n');
  const again = await sh(`${RUN} repo "On what?" --session ${session} --timeout 60 --verbose`);
  expect(again).toEqual({ code: 0, stdout: 'It was quince.\n', stderr: expect.stringContaining('started') });
  expect(JSON.stringify(model.requests[2]?.messages)).toMatch(/quince.*Written.*On what/);
  expect(await sh(`${RUN} repo "Hurry" --session ${session} --timeout 0.5`)).toMatchObject({
    code: 124,
    stdout: '',
  });
  expect((await sh(`${TASK} pending`)).stdout).toBe('');
});

test('pi-call.mjs takes a model, and writes only with --allow-write', async () => {
  const tries = [{ calls: [write('made.md')] }, { text: 'Tried.' }];
  const { home, model, sh, session } = await setUp(() => [...tries, ...tries]);
  const tried = { code: 0, stdout: 'Tried.\n', stderr: '' };
  expect(await sh(`${CALL} repo deepseek/deepseek-flash "Write" --thinking high`)).toEqual(tried);
  expect(existsSync(join(home, 'repo/made.md'))).toBe(false);
  expect(namesOf(model.requests[0]?.tools)).toContain('fetch');

  const flags = `--thinking high --allow-write --no-web --session ../../${session} --timeout 60`;
  expect(await sh(`${CALL} repo deepseek/deepseek-other "Write" ${flags}`)).toEqual(tried);
  expect([join(home, 'repo/made.md'), `/tmp/pi-out/${session}`].map(existsSync)).toEqual([true, true]);
  expect(model.requests[2]).toMatchObject({ model: 'deepseek-other', body: { reasoning_effort: 'high' } });
  expect(namesOf(model.requests[2]?.tools)).not.toContain('fetch');

  rmSync(join(home, '.pi/agent/models.json'));
  expect(await sh(`${RUN} repo "Signed out"`)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('/login'),
  });
});
