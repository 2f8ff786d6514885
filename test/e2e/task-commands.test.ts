import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newTeam, type Running, type TestDevice } from '../support/crewfold.ts';
import { idIn, shellWithDoors } from '../support/pi-doors.ts';
import { tempFolder } from '../support/temp.ts';

/** Its brain repeats each prompt. It never answers `hang`, and answers `hold` once it is released. */
async function setUp() {
  const team = await newTeam();
  const work = join(team.home, 'work');
  mkdirSync(work);
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const model = await team.addBrain(async ({ messages }) => {
    const prompt = messages.at(-1)?.text ?? '';
    if (prompt.endsWith('hang')) return { fail: 'hang' };
    if (prompt.endsWith('refuse')) return { fail: { status: 400 } };
    if (prompt.endsWith('hold')) await released;
    return { text: `Heard: ${prompt.slice(-40)}` };
  });
  const start = async (prompt: string, device = team): Promise<Running & { id: string }> => {
    const asked = model.requests.length;
    const running = device.start('task', 'run', work, prompt, '--owner', 'script');
    await expect.poll(() => model.requests.length > asked && idIn(running.output)).toBeTruthy();
    return { ...running, id: idIn(running.output) };
  };
  return { team, work, model, release, start };
}

const stateOf = async (team: TestDevice, id: string) => (await team.json('task', 'status', id)).state;

test('a task is run, listed, acknowledged by its owner alone, and pending again after a reply', async () => {
  const { team, work } = await setUp();
  team.env.PI_TASK_OWNER = 'ada';
  const ran = await team.run('task', 'run', 'work', '- sort the files', '--session', 'sorting');
  const id = idIn(ran);
  const result = team.path(`tasks/${id}/result.md`);
  expect(ran).toEqual({ code: 0, stdout: `TASK ${id}\nSTATE done\nRESULT ${result}\n`, stderr: '' });
  expect(readFileSync(result, 'utf8')).toContain('- sort the files');
  team.expectCleanRepository();

  const says = async (...args: string[]) => (await team.run('task', ...args)).stdout;
  expect(await says('status', id)).toMatch(new RegExp(`state: +done\n.*owner: +ada\n.*cwd: +${work}\n`, 's'));
  expect(await says('log', id, '-n', '1')).toMatch(/^\S+ \S+ {2}finished.*\n$/);
  expect(await says('list')).toMatch(`${id}  owner=ada  done  runs=1  created=`);
  expect(await says('pending', '--owner', 'ada')).toContain(`result=${result}\n`);
  expect(await says('pending', '--owner', 'none')).toBe('');
  expect(await team.run('task', 'ack', id, '--owner', 'bob')).toMatchObject({ code: 1, stdout: '' });
  expect(await team.run('task', 'ack', 'missing', id, '--owner', 'ada')).toMatchObject({
    code: 1,
    stdout: `ACK ${id}  owner=ada\n`,
  });
  expect(await says('pending')).toBe('');

  const [first, json = '', ...rest] = (await says('reply', id, 'and again', '--json')).split('\n');
  expect([first, rest]).toEqual([`TASK ${id}`, ['']]);
  expect(JSON.parse(json)).toMatchObject({ id, round: 2, owner: 'ada', exit_code: 0, result_path: result });
  expect(await team.json('task', 'pending')).toMatchObject([{ id, round: 2 }]);
});

test('a failure, a timeout and wrong usage each have their exit code', async () => {
  const { team, model } = await setUp();
  const failed = await team.run('task', 'run', '~/work', '-Very well, refuse');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('STATE failed\n') });
  expect(failed.stderr).toMatch(/no owner.*PI_TASK_OWNER.*\n.+/);
  expect(await team.run('task', 'run', 'work', 'hang', '--timeout', '0.5')).toMatchObject({ code: 124 });

  const asked = model.requests.length;
  for (const [code, cause, ...args] of [
    [2, '--no-wrte', 'work', 'look', '--no-wrte'],
    [2, 'number of seconds', 'work', 'look', '--timeout', 'soon'],
    [2, 'working folder is empty', '', 'look'],
    [1, 'nowhere', 'nowhere', 'look'],
  ] as const) {
    const stderr = expect.stringContaining(cause);
    expect(await team.run('task', 'run', ...args)).toEqual({ code, stdout: '', stderr });
  }
  expect(model.requests).toHaveLength(asked);
});

test('a prompt too long for a command line comes from standard input, and one like an option after --', async () => {
  const { team } = await setUp();
  team.input = `${'词 '.repeat(90_000)}end`;
  const long = idIn(await team.run('task', 'run', 'work', '-'));
  expect(team.read(`tasks/${long}/prompt-1.txt`)?.trimEnd() === team.input).toBe(true);
  const dashed = idIn(await team.run('task', 'run', 'work', '--no-web', '--', '--no-write'));
  expect(await team.json('task', 'status', dashed)).toMatchObject({
    title: '--no-write',
    write: true,
    web: false,
  });
});

describe.each(['with a hub', 'with no hub'])('%s', (way) => {
  test('a signal cancels its own task and no other, as does cancel, and retry runs it again', async () => {
    const { team, start, release } = await setUp();
    if (way === 'with a hub') await team.serve();
    const [first, second, third] = [await start('hang'), await start('hang'), await start('hold')];
    first.child.kill('SIGINT');
    expect(await first.ended).toMatchObject({
      code: 130,
      stdout: expect.stringContaining('STATE cancelled'),
    });
    second.child.kill('SIGTERM');
    expect((await second.ended).code).toBe(130);

    expect(await stateOf(team, third.id)).toBe('running');
    expect((await team.run('task', 'cancel', third.id)).stdout).toBe(
      `CANCELLED ${third.id} state=cancelled\n`,
    );
    expect((await third.ended).code).toBe(130);
    release();
    expect(await team.run('task', 'retry', third.id)).toMatchObject({ code: 0 });
  });
});

test('with no hub, commands that start together all get their own result', async () => {
  const { team } = await setUp();
  const words = ['one', 'two', 'three'];
  const runs = await Promise.all(
    words.map((word) => team.run('task', 'run', 'work', word, '--owner', 'script')),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  team.expectCleanRepository();
  expect(
    runs.map((run) =>
      team
        .read(`tasks/${idIn(run)}/result.md`)
        ?.trim()
        .split(/\s/)
        .at(-1),
    ),
  ).toEqual(words);
});

test("with no hub, a killed command leaves its task interrupted, unless another's is under way", async () => {
  const { team, start, release } = await setUp();
  const alone = await start('hang');
  alone.child.kill('SIGKILL');
  await expect.poll(() => stateOf(team, alone.id)).toBe('interrupted');

  const [first, second] = [await start('hold'), await start('hold')];
  first.child.kill('SIGKILL');
  await first.ended;
  release();
  expect((await second.ended).code).toBe(0);
  await expect.poll(() => stateOf(team, first.id)).toBe('done');
  await team.json('task', 'ack', first.id);
});

test('a command whose hub dies names its task and the way to run it again', async () => {
  const { team, start } = await setUp();
  const hub = await team.serve();
  const running = await start('hang');
  await hub.stop('SIGKILL');
  expect(await running.ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`retry ${running.id}`),
  });
  expect(await team.json('task', 'list')).toMatchObject([{ id: running.id, state: 'interrupted' }]);
});

test("a replica's task waits for a yes on the host and says so, and its lists are the host's", async () => {
  const { team, work } = await setUp();
  const hub = await team.serve();
  const laptop = await team.joinedBy();
  const running = laptop.start('task', 'run', work, 'look', '--owner', 'script');
  await expect.poll(() => running.output.stderr).toContain('crewfold approve');
  await team.json('approve', /crewfold approve (\w+)/.exec(running.output.stderr)?.[1] ?? '');
  const id = idIn(await running.ended);
  expect(running.output).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`RESULT ${laptop.root}/`),
  });
  expect(laptop.read(`tasks/${id}/result.md`)).toContain('look');

  await team.json('task', 'ack', id);
  expect(await laptop.json('task', 'pending')).toEqual([]);
  await hub.stop();
  expect(await laptop.json('task', 'list')).toMatchObject([{ id, state: 'done' }]);
});

test.runIf(process.platform !== 'win32')(
  'the Pi doors set a data folder up, and say when Pi is missing',
  async () => {
    const home = tempFolder({ 'work/notes.md': 'Notes.\n' });
    const shell = shellWithDoors({ HOME: home, CREWFOLD_DATA: join(home, 'data') });
    const missing = { stderr: expect.stringContaining('not installed') };
    expect(await shell('tools/pi-call/pi-task pending').ended).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(await shell('tools/pi-call/pi-run work hello').ended).toEqual({
      code: 127,
      stdout: '',
      ...missing,
    });
    expect(await shell('tools/pi-call/pi-call.mjs work a/b hello').ended).toEqual({
      code: 127,
      stdout: '',
      ...missing,
    });
    expect(await shell('tools/pi-call/pi-task run work hello').ended).toMatchObject({ code: 1, ...missing });
  },
);
