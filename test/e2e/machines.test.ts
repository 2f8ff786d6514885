import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSandbox } from '../../src/workbench/sandbox/choose.ts';
import { processesIn } from '../brains/harness.ts';
import { TestDevice } from '../support/crewfold.ts';
import { linesIn } from '../support/dialogs.ts';
import { agentFile, hostAndLaptop } from '../support/machines.ts';
import { promptOf } from '../support/tasks.ts';
import { filesIn } from '../support/tree.ts';

const KEY = 'laptop-key-4f1c9e7a2b';
const remember = { name: 'remember', input: { text: 'Vera has a cat.' } };

test("a laptop's brain thinks for the host over TLS only while its own user offers it, and keeps its key", async () => {
  const files = agentFile('assistant', 'brains: ["api:*@LAPTOP", "*"]');
  const { host, laptop, sees } = await hostAndLaptop(files, '--listen', '127.0.0.1:0');
  await host.addBrain(() => ({ text: 'From the host.' }));
  laptop.env.LAPTOP_KEY = KEY;
  const model = await laptop.addBrain(
    ({ toolResults }) =>
      toolResults.length > 0 ? { text: ['From the ', 'laptop.'] } : { calls: [remember] },
    ...['openai-compatible', '--key-env', 'LAPTOP_KEY'],
  );
  await laptop.serve();
  await sees({ name: 'laptop', online: true, brains: [], folders: [] });
  expect(await host.json('say', 'assistant', 'one')).toMatchObject({ brain: 'test' });
  expect(await host.run('machine', 'offer')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is the host'),
  });

  expect(await laptop.json('machine', 'offer')).toEqual({ brains: ['test'], folders: [], serving: true });
  await sees({ brains: ['test'] });
  writeFileSync(join(host.home, 'cat.png'), 'pixels');
  expect(await host.json('say', 'assistant', 'two', '--attach', 'cat.png')).toMatchObject({
    brain: 'test@laptop',
    reply: 'From the laptop.',
  });
  expect(model.requests[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.stringify(model.requests[0]?.body)).toContain(Buffer.from('pixels').toString('base64'));
  expect(await host.json('list', 'facts')).toHaveLength(1);
  expect(await host.json('say', 'researcher', 'three')).toMatchObject({ brain: 'test' });
  expect(JSON.stringify(filesIn(host.home))).not.toContain(KEY);

  const { device } = await laptop.json('status');
  await host.json('devices', 'revoke', device);
  expect(await host.json('say', 'assistant', 'four')).toMatchObject({ brain: 'test' });
  expect((await linesIn(host, 'assistant')).filter((line) => line.startsWith('note'))).toEqual([
    expect.stringContaining('is not offered by laptop'),
    expect.stringContaining('No machine is called "LAPTOP"'),
  ]);
  expect(await laptop.json('machine', 'list')).toMatchObject([
    { host: true, online: false },
    { id: device, online: false, brains: ['test'] },
  ]);
});

test('a laptop that dies in mid-turn hands over, is skipped while away, and comes back by itself', async () => {
  const { host, hub, laptop, sees } = await hostAndLaptop(
    agentFile('assistant', 'brains: [test@laptop, test]'),
  );
  const spare = await host.addBrain(({ index }) =>
    index === 0 ? { calls: [remember] } : { text: 'the rest.' },
  );
  const model = await laptop.addBrain(({ index }) =>
    index === 0 ? { calls: [remember] } : { text: 'First,', fail: index === 1 ? 'hang' : undefined },
  );
  await laptop.json('machine', 'offer', '--brain', 'TEST');
  const lending = await laptop.serve();
  await sees({ online: true });
  const saying = host.start('say', 'assistant', 'one');
  await expect.poll(() => saying.output.stdout).toContain('First,');
  await lending.stop('SIGKILL');
  expect(await saying.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/First,\s+the rest\./) });
  expect(JSON.stringify(spare.requests[0]?.messages)).toMatch(/Vera has a cat.*First,/);
  expect(await host.json('list', 'facts')).toHaveLength(1);

  await sees({ online: false, brains: ['test'] });
  expect(await host.json('say', 'assistant', 'two')).toMatchObject({ brain: 'test' });
  expect((await linesIn(host, 'assistant')).filter((line) => line.startsWith('note'))).toEqual([
    expect.stringContaining('"test@laptop" was cut off, as its machine went offline'),
    expect.stringContaining('"test@laptop" is skipped, since laptop is offline'),
  ]);

  await laptop.serve();
  await sees({ online: true });
  await hub.stop('SIGKILL');
  await host.serve();
  await sees({ online: true });
  expect(await host.json('say', 'assistant', 'three')).toMatchObject({ brain: 'test@laptop' });
  expect(model.requests).toHaveLength(3);
});

test('an offer grows and shrinks by name, and a wrong one changes nothing', async () => {
  const { laptop } = await hostAndLaptop();
  const project = join(laptop.home, 'project');
  mkdirSync(project);
  const refusal = async (...args: string[]) => {
    const { code, stderr } = await laptop.run('machine', ...args);
    return code === 0 ? 'accepted' : stderr;
  };
  expect(await refusal('offer')).toMatch(/no such brain to offer/);
  await laptop.addBrain(() => ({}));
  expect(await refusal('offer', '--brain', 'test', 'codex')).toMatch(/"codex" is not installed/);
  expect(await refusal('offer', '--folder', 'project', '.')).toContain(laptop.home);
  expect(await refusal('offer', '--folder', '')).toMatch(/Name a folder/);
  expect(await laptop.json('machine', 'offer', '--folder', 'project/')).toMatchObject({
    brains: [],
    folders: [project],
  });
  expect(await laptop.json('machine', 'offer', '--brain', 'api:*')).toMatchObject({
    brains: ['test'],
    folders: [project],
  });
  expect(await refusal('withdraw', '--brain', 'test', '--folder', 'project/src')).toMatch(/not in the offer/);
  expect(await laptop.json('machine', 'withdraw', '--folder', 'project')).toEqual({
    brains: ['test'],
    folders: [],
  });

  const other = new TestDevice();
  await other.serve();
  await other.joinedBy(laptop);
  expect((await laptop.json('machine', 'list'))[1]).toMatchObject({ brains: [], folders: [] });
});

test("a bound agent's message waits for its machine, and is answered there once", async () => {
  const { host, laptop, sees } = await hostAndLaptop(agentFile('assistant', 'machines: Laptop'));
  const own = await host.addBrain(() => ({ text: 'From the host.' }));
  const model = await laptop.addBrain(() => ({ text: 'From the laptop.' }));
  expect((await host.run('say', 'assistant', 'hi')).stderr).toContain('laptop is offline');
  await laptop.serve();
  await sees({ online: true });
  await laptop.json('machine', 'offer');
  await expect
    .poll(() => linesIn(host, 'assistant'))
    .toEqual([expect.stringMatching(/^note: .*laptop is offline/), 'user: hi', 'agent: From the laptop.']);
  expect([own.requests.length, model.requests.length]).toEqual([0, 1]);
});

test.runIf(await findSandbox({}))(
  "a task on a laptop's brain works in the laptop's folder, and a killed host ends its processes there",
  async () => {
    const { host, hub, laptop, sees } = await hostAndLaptop();
    const project = join(laptop.home, 'project');
    mkdirSync(project);
    await laptop.addBrain((request) => {
      const calls = [{ name: 'bash', input: { command: promptOf(request) } }];
      return request.toolResults.length > 0 ? { text: 'Done.' } : { calls };
    });
    await laptop.json('machine', 'offer', '--brain', 'test', '--folder', project);
    await laptop.serve();
    await sees({ online: true });
    const task = (prompt: string) => ['task', 'run', '~/project', prompt, '--brain', 'test@laptop'];
    const { stdout } = await host.run('--json', ...task('echo made > a.txt'));
    expect(JSON.parse(stdout.replace(/^TASK .*/, ''))).toMatchObject({
      state: 'done',
      machine: 'laptop',
      brain: 'test@laptop',
    });
    expect(filesIn(project)).toEqual({ 'a.txt': 'made\n' });

    host.start(...task('touch started; sleep 600'));
    await expect.poll(() => filesIn(project)).toHaveProperty('started');
    expect(processesIn(project)).not.toEqual([]);
    await hub.stop('SIGKILL');
    await expect.poll(() => processesIn(project)).toEqual([]);
  },
);

const TURNS = Number(process.env.TURNS ?? 0);

test.runIf(TURNS)('turns on the host and on a laptop, timed by turns, get the same reply', async () => {
  const files = { ...agentFile('near', 'brains: [test]'), ...agentFile('far', 'brains: [test@laptop]') };
  const { host, hub, laptop, sees, headers } = await hostAndLaptop(files, '--listen', '127.0.0.1:0');
  const text = Array(100).fill('word ');
  for (const device of [host, laptop])
    await device.addBrain(({ toolResults }) =>
      toolResults.length > 0 ? { text } : { calls: [{ name: 'list_files', input: {} }] },
    );
  await laptop.json('machine', 'offer');
  await laptop.serve();
  await sees({ online: true });
  const times = { near: [] as number[], far: [] as number[] };
  for (let turn = -10; turn < TURNS; turn++) {
    for (const agent of ['near', 'far'] as const) {
      const [start, body] = [performance.now(), JSON.stringify({ agent, text: 'Look around' })];
      const answer = await (await fetch(`${hub.origin}/api/say`, { method: 'POST', headers, body })).json();
      if (turn >= 0) times[agent].push(performance.now() - start);
      expect(answer).toMatchObject({ reply: expect.stringContaining(text.join('').trim()) });
    }
  }
  const median = (all: number[]) => all.toSorted((a, b) => a - b)[TURNS >> 1]?.toFixed(1);
  console.log(`Median turn: ${median(times.near)} ms on the host, ${median(times.far)} ms on the laptop.`);
});
