import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { tempFolder } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const COOK = '---\nname: Cook # ours\nmine: kept\n---\nYou cook.\n';
const has = (program: string) => spawnSync(program, ['--version']).status === 0;

test('init adopts a folder without changing its files, and doing it again changes nothing', async () => {
  const own = { 'agents/assistant.md': COOK, 'README.md': 'Mine', '.env': 'KEY=1' };
  const team = await newTeam(own);
  const files = filesIn(team.root);
  expect(files).toMatchObject(own);
  await team.json('init');
  expect(filesIn(team.root)).toEqual(files);
  expect(await team.json('list', 'bots')).toMatchObject([{ id: 'assistant' }, { id: 'researcher' }]);
  expect(await team.json('check')).toEqual([]);
  expect(team.git('ls-files')).not.toContain('.env');
  team.expectCleanRepository();
});

test('reading commands write nothing in the folder, and need no init', async () => {
  const team = new TestDevice({ 'agents/cook.md': COOK });
  expect(await team.json('list', 'agents')).toMatchObject([
    { id: 'cook', path: 'agents/cook.md', name: 'Cook', mine: 'kept' },
  ]);
  expect(await team.json('search', 'cooking', '--in', 'agents')).toMatchObject([{ id: 'cook' }]);
  expect(fs.readdirSync(team.root, { recursive: true })).toEqual(['agents', 'agents/cook.md']);
});

test.each([
  [['list', 'nothing'], 2],
  [['search', 'a', '--limit', 'many'], 2],
  [['set', 'agents/assistant.md', 'name'], 2],
  [['set', '../outside.md', 'a=1'], 2],
  [['frobnicate'], 2],
  [['set', 'agents/assistant.md', 'initiative=5'], 1],
  [['set', 'agents/missing.md', 'a=1'], 1],
  [['undo', 'abcdef12'], 1],
  [['say', 'nobody', 'hi'], 1],
])('%j exits with %i and a message, not a trace', async (args, code) => {
  const { stderr, ...outcome } = await (await newTeam()).run(...args);
  expect(outcome).toEqual({ code, stdout: '' });
  expect(stderr).toMatch(/\w/);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('set changes one line, and restore brings the earlier file back', async () => {
  const team = await newTeam({ 'agents/cook.md': COOK });
  await Promise.all(['name=Chef', 'initiative=2'].map((pair) => team.json('set', 'agents/cook.md', pair)));
  expect(team.read('agents/cook.md')).toBe(
    '---\nname: Chef # ours\nmine: kept\ninitiative: 2\n---\nYou cook.\n',
  );
  const [, , first] = await team.json('history', 'agents/cook.md');
  await team.json('restore', 'agents/cook.md', '--at', first.commit);
  expect(team.read('agents/cook.md')).toBe(COOK);
  team.expectCleanRepository();
});

const TOOLS: [string, string[]][] = [
  ['sed', ['-i.tmp', 's/Cook/Chef/', 'agents/cook.md']],
  [
    'vim',
    [
      '-u',
      'NONE',
      '-N',
      '-es',
      '-c',
      'set writebackup backupcopy=no',
      '-c',
      '%s/Cook/Chef/',
      '-c',
      'wq',
      'agents/cook.md',
    ],
  ],
];

test.for(TOOLS)(
  'a save by %s counts at once, and is committed by itself',
  async ([program, args], { skip }) => {
    skip(program === 'vim' && !has('vim'));
    const team = await newTeam({ 'agents/cook.md': COOK });
    await team.serve();
    execFileSync(program, args, { cwd: team.root, env: { HOME: team.home, PATH: process.env.PATH } });
    expect(await team.json('list', 'agents', '--where', 'name=Chef')).toMatchObject([{ id: 'cook' }]);
    await expect
      .poll(() => team.git('log', '-1', '--format=%an', '--name-only'))
      .toBe('user\n\nagents/cook.md\n');
  },
);

test('stock git works beside the hub, and another branch pauses turns and sync', async () => {
  const team = await newTeam({ 'memory/a.md': 'On main.' });
  team.git('switch', '-c', 'other');
  team.write({ 'memory/a.md': 'On the other branch.' });
  team.git('commit', '-am', 'Try something');
  team.git('switch', 'main');
  const hub = await team.serve();
  const laptop = await team.joinedBy();
  await laptop.serve();
  await team.addBrain(() => ({ text: 'Yes.' }));

  team.git('switch', 'other');
  expect(await team.json('list', 'facts')).toMatchObject([{ text: 'On the other branch.' }]);
  expect((await team.json('status')).paused).toMatch(/other/);
  expect(await team.run('say', 'assistant', 'hi')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/paused/),
  });
  laptop.write({ 'memory/b.md': 'From the laptop.' });
  await expect.poll(async () => (await laptop.json('status')).paused).toMatch(/other/);
  expect(laptop.read('memory/a.md')).toBe('On main.');

  team.git('switch', 'main');
  await expect.poll(() => team.read('memory/b.md')).toBe('From the laptop.');
  team.git('gc', '--quiet');
  await team.json('say', 'assistant', 'hi');
  await hub.stop();
  team.expectCleanRepository();
  expect(team.git('log', '--format=%s', 'main', '--', 'memory/a.md').trim().split('\n')).toHaveLength(1);
});

test.each([true, false])(
  'a burst of 20,000 files ends in the right views (hub running: %s)',
  async (running) => {
    const team = await newTeam();
    const early = running ? await team.serve() : undefined;
    // Stopped, the hub misses what does not fit the system's queue of events.
    early?.child.kill('SIGSTOP');
    team.write({ 'memory/first.md': 'First.' });
    const paths = Array.from({ length: 20_000 }, (_, n) =>
      n < 10_000 ? `memory/${n}.md` : `memory/g${n % 50}/${n}.md`,
    );
    team.write(Object.fromEntries(paths.map((path, n) => [path, `Fact number${n}.`])));
    early?.child.kill('SIGCONT');
    const hub = early ?? (await team.serve());
    await expect.poll(async () => (await team.json('list', 'facts')).length).toBe(20_001);
    team.write({ 'memory/g49/19999.md': 'Changed afterwards.' });
    await expect.poll(() => team.json('search', 'afterwards')).toMatchObject([{ id: 'g49/19999' }]);
    await hub.stop();
    team.expectCleanRepository();
  },
);

test('deleting the cache, or all device state, changes no answer', async () => {
  const team = await newTeam({
    'agents/cook.md': COOK,
    'memory/а.md': 'Аллергия на орехи.',
    'memory/b.md': '住在上海。',
  });
  team.write({ 'agents/cook.md': '---\nname: [Cook\n---\n' });
  const answers = async () => {
    const outputs = [];
    for (const args of [['list', 'agents'], ['search', 'орехов 上海 cook'], ['check'], ['history']]) {
      outputs.push((await team.run('--json', ...args)).stdout);
    }
    return outputs;
  };
  const before = await answers();
  expect(JSON.parse(before[1] ?? '').length).toBe(3);
  const { state } = await team.json('status');
  for (const folder of [`${state}/cache`, state]) {
    fs.rmSync(folder, { recursive: true });
    expect(await answers()).toEqual(before);
  }
  expect((await team.json('status')).role).toBe('host');
});

test('bad files are each named, run nothing, stay as they are, and stop nothing else', async () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join(
    '\n',
  );
  const marker = `${tempFolder()}/ran`;
  const bad = {
    'agents/broken.md': '---\nname: [a\n---\n',
    'agents/binary.md': Uint8Array.of(0, 255, 1),
    'agents/huge.md': 'word '.repeat(2_000_000),
    'agents/deep.md': `---\na: ${'['.repeat(20_000)}${']'.repeat(20_000)}\n---\n`,
    'agents/bomb.md': `---\na0: &a0 [x]\n${bomb}\n---\n`,
    'agents/code.md': `---js\n{ name: require('fs').writeFileSync('${marker}', '') }\n---\n`,
    'tasks/a/status.json': '{"state": ',
  };
  const team = new TestDevice(bad);
  const before = filesIn(team.root);
  fs.symlinkSync(`${tempFolder({ 'a.md': COOK })}/a.md`, team.path('agents/link.md'));
  await team.serve();
  const { code, stdout } = await team.run('check', '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).map(({ path }: { path: string }) => path)).toEqual(
    [...Object.keys(bad), 'agents/link.md'].sort(),
  );
  expect(await team.json('list', 'agents')).toMatchObject([{ id: 'assistant' }, { id: 'researcher' }]);
  expect(filesIn(team.root)).toMatchObject(before);
  expect(fs.existsSync(marker)).toBe(false);
});

test('a second hub is refused, and a killed one keeps no lock', async () => {
  const team = await newTeam();
  const hub = await team.serve();
  expect(await team.run('serve')).toMatchObject({ code: 1, stderr: expect.stringContaining(hub.origin) });
  await hub.stop('SIGKILL');
  await team.json('set', 'agents/assistant.md', 'name=Ada');
  expect((await team.serve()).origin).toBe(hub.origin);
});

test('a moved folder is the same host, and a copy runs nothing until it takes over', async () => {
  const team = await newTeam();
  await team.addBrain(() => ({ text: 'Yes.' }));
  fs.renameSync(team.root, `${team.root} moved`);
  team.root += ' moved';
  await team.json('say', 'assistant', 'hi');

  fs.cpSync(team.root, `${team.root} copy`, { recursive: true });
  team.root += ' copy';
  await team.serve();
  await team.addBrain(() => ({ text: 'Yes.' }));
  expect(await team.run('say', 'assistant', 'hi')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('host take'),
  });
  expect((await team.json('host', 'take')).role).toBe('host');
  team.git('checkout', 'HEAD~1', '--', 'settings.json');
  await team.json('say', 'assistant', 'hi');
});

test.for(['data', 'data and state'])(
  'a full disk under the %s is named, and loses nothing',
  async (where, { skip }) => {
    const team = new TestDevice();
    const disk = where === 'data' ? team.root : team.home;
    skip(
      spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk]).status !== 0,
      'mounting needs root',
    );
    onTestFinished(() => void spawnSync('umount', ['-l', disk]));
    team.write({ 'agents/cook.md': COOK });
    const hub = await team.serve();
    const filler = `${disk}/filler.tmp`;
    expect(() => fs.writeFileSync(filler, new Uint8Array(8 << 20))).toThrow(/ENOSPC/);

    expect(await team.run('set', 'agents/cook.md', 'name=Chef')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/full/),
    });
    expect(team.read('agents/cook.md')).toBe(COOK);
    fs.writeFileSync(team.path('agents/cook.md'), `${COOK}${'Saved while full. '.repeat(200)}\n`, {
      flag: 'r+',
    });
    expect(await team.json('list', 'agents')).toHaveLength(3);

    fs.rmSync(filler);
    await team.json('set', 'agents/cook.md', 'name=Chef');
    await hub.stop();
    expect(team.git('show', 'HEAD:agents/cook.md')).toMatch(/Chef.*Saved while full/s);
    team.expectCleanRepository();
  },
);

test('a hub whose state is deleted commits and stops, since it has lost its lock', async () => {
  const team = await newTeam();
  const hub = await team.serve();
  team.write({ 'memory/a.md': 'A fact.' });
  fs.rmSync((await team.json('status')).state, { recursive: true });
  expect(await hub.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('was deleted') });
  team.expectCleanRepository();
});
