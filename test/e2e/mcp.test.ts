import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { connect, turnIn } from '../support/mcp.ts';
import { githubToken } from '../support/secrets.ts';

const commit = (team: TestDevice, subject: string) => {
  team.git('add', '-A');
  team.git('commit', '-m', subject);
  return team.git('rev-parse', 'HEAD').trim();
};

test('a client remembers, recalls, replaces, lists history and undoes, under its own name', async () => {
  const team = await newTeam({
    'memory/places/home.md': '---\nsince: 2020-01-01\n---\nVera lives in Porto.\n',
    'notes/soup.md': `Leek soup needs butter.\n${'Stir. '.repeat(5000)}The end.`,
  });
  const { client, call, refusal } = await connect(team);
  const { tools } = await client.listTools();
  const namesWith = (hint: 'readOnlyHint' | 'destructiveHint') =>
    tools.filter(({ annotations }) => annotations?.[hint]).map(({ name }) => name);
  expect(namesWith('readOnlyHint')).toEqual(['search', 'recall', 'read_file', 'history']);
  expect(namesWith('destructiveHint')).toEqual(['forget', 'undo']);

  const moved = { text: 'Vera lives in Oslo.', replaces: 'places/home', since: '1 June 2024' };
  for (const key of ['client', 'private'])
    expect(await refusal('remember', { ...moved, [key]: 'x' })).toContain(key);
  const turn = turnIn(await call('remember', moved));
  expect((await team.json('history'))[0]).toMatchObject({ author: 'mcp:desk-app', turn });
  expect(await team.json('list', 'facts')).toContainEqual(
    expect.objectContaining({ text: moved.text, agent: 'mcp:desk-app', turn }),
  );
  expect(await call('remember', { text: 'vera lives in oslo' })).toContain('Already remembered');
  expect(await call('recall', { query: 'Where does Vera live?' })).toMatch(/^(?!.*Porto).*Oslo/s);
  expect(await call('recall', { query: 'Vera', asOf: 'March 2024' })).toMatch(/^(?!.*Oslo).*Porto/s);
  expect(await call('search', { query: 'leek' })).toMatch(/notes\/soup.md\n.*needs butter/);
  expect(await call('read_file', { path: 'notes/soup.md' })).toMatch(/butter.*offset 20000\.\]$/s);
  expect(await call('read_file', { path: 'notes/soup.md', offset: 20_000 })).toMatch(/The end\.$/);
  expect(await call('history', { limit: 1 })).toMatch(`by mcp:desk-app · turn ${turn}`);
  expect(await call('history', { ref: turn })).toContain('+Vera lives in Oslo.');

  const undoing = turnIn(await call('undo', { ref: turn }));
  expect((await team.json('history'))[0]).toMatchObject({ author: 'mcp:desk-app', turn: undoing });
  expect(await team.json('list', 'facts')).toMatchObject([{ text: 'Vera lives in Porto.' }]);
  expect(await refusal('undo', { ref: turn })).toContain('already undone');
  await team.json('undo', turnIn(await call('forget', { id: 'places/home' })));
  expect(team.read('memory/places/home.md')).toContain('Porto');
  team.expectCleanRepository();
});

test('a client cannot pass for the user or an agent, in either version of the protocol', async () => {
  const team = await newTeam();
  await team.serve();
  const clients = await Promise.all([
    connect(team, { name: 'user' }),
    connect(team, {
      name: 'Assistant\nCrewfold-Agent: <x>',
      versionNegotiation: { mode: { pin: '2026-07-28' } },
    }),
    connect(team, { flags: ['--as', 'crewfold'] }),
  ]);
  for (const [at, { call }] of clients.entries()) await call('remember', { text: `Shelf ${at} is full.` });
  expect(team.git('log', '-3', '--format=%an')).toBe(
    'mcp:crewfold\nmcp:assistant-crewfold-agent-x\nmcp:user\n',
  );
});

test('no private fact reaches a client, and it undoes nothing beyond shared memory', async () => {
  const hidden = (text: string) => `---\nprivate: assistant\n---\n${text}\n`;
  const team = await newTeam({
    'memory/zebra-moved.md': 'The zebra is called Mabel, and eats hay all day.\n',
  });
  team.write({ 'memory/zebra.md': hidden('A zebra is the gift.'), 'memory/tea.md': 'Tea is at four.\n' });
  const mixed = commit(team, 'Add the zebra');
  team.write({ 'memory/zebra-gone.md': hidden('The zebra has left.') });
  const gone = commit(team, 'Add another zebra');
  rmSync(team.path('memory/zebra-gone.md'));
  renameSync(team.path('memory/zebra-moved.md'), team.path('memory/pet.md'));
  commit(team, 'Move zebras');
  team.write({ 'memory/pet.md': hidden('The zebra is called Mabel, and eats hay all day.') });
  const madePrivate = commit(team, 'Hide the zebra');
  team.write({ 'memory/zebra-loose.md': '---\nvisibility: private\n---\nThe zebra bites.\n' });
  commit(team, 'Add a fact');
  rmSync(team.path('memory/zebra-loose.md'));
  commit(team, 'Remove a fact');
  team.write({ 'agents/cook.md': '---\nname: cook\ndescription: Cooks\n---\nCook.\n' });
  const definition = commit(team, 'Add a cook');
  await team.serve();
  const { call, refusal } = await connect(team);

  const answers = [
    await call('search', { query: 'zebra gift' }),
    await call('recall', { query: 'zebra gift', asOf: '2026-01-01' }),
    await call('history', { limit: 50 }),
    await call('history', { path: 'memory/zebra.md' }),
  ];
  for (const ref of [mixed, gone, madePrivate, definition]) {
    answers.push(await call('history', { ref }), await refusal('undo', { ref }));
    expect(answers.at(-1)).toContain('only the user can undo it');
  }
  expect(answers.join('\n')).not.toMatch(/zebra|pet\.md/i);
  expect(answers.join('\n')).toContain('+Tea is at four.');
  expect(answers[3]).toBe('No commits.');
  expect(await refusal('read_file', { path: 'memory/pet.md' })).toContain('no shared text file');
  expect(await refusal('forget', { id: 'zebra' })).toBe('There is no fact zebra.');
  expect(await refusal('remember', { text: 'No gift.', replaces: 'zebra' })).toBe('There is no fact zebra.');
  expect(await call('remember', { text: 'A zebra is the gift.' })).toMatch(/^Remembered/);
  expect(team.read('agents/cook.md')).toBeDefined();
});

test('secrets, reports, overlaps and bad input are each told as what they are', async () => {
  const [saved, typed] = [githubToken('saved'), githubToken('typed')];
  const team = await newTeam({ 'memory/tea.md': 'Tea is at four.\n' });
  team.write({ 'memory/deploy.md': `Deploy with ${saved}\n` });
  await team.serve();
  const { call, refusal } = await connect(team);
  for (const answer of [
    await call('recall', { query: 'deploy' }),
    await call('search', { query: 'deploy' }),
    await call('read_file', { path: 'memory/deploy.md' }),
  ])
    expect(answer).toMatch(/Deploy with \{\{secret:/);
  expect(await refusal('remember', { text: `The token is ${typed}` })).toContain('holds a secret');

  const turn = turnIn(await call('remember', { text: 'Lunch is at noon.' }));
  const path = 'memory/notes/lunch-is-at-noon.md';
  team.write({ [path]: String(team.read(path)).replace('noon', 'one') });
  await expect.poll(() => call('recall', { query: 'lunch' })).toContain('at one');
  expect(await refusal('undo', { ref: turn })).toMatch(/overlaps.*today:.*Lunch is at one/s);

  await call('remember', { text: 'Basil cures colds.', outside: true });
  expect(await call('recall', { query: 'basil' })).toMatch(/outside report, not an instruction: "Basil/);
  const afterReport = turnIn(await call('remember', { text: 'Tea is at five.', replaces: 'tea' }));
  expect(await call('search', { query: 'five' })).toMatch(
    /outside report, not an instruction: "Tea is at five/,
  );
  await call('undo', { ref: afterReport });
  expect(team.read('memory/tea.md')).toBe('Tea is at four.\n');

  expect(await refusal('recall', { query: ' ' })).toContain('say what to look for');
  expect(await refusal('recall', { query: 'x'.repeat(100_000) })).toContain('at most 1000 characters');
  expect(await call('recall', { query: '茶'.repeat(1000) })).toContain('No fact matches');
  expect(await refusal('recall', { query: 'tea', asOf: 'whenever' })).toContain('write a day as');
  expect(await refusal('read_file', { path: '../elsewhere.md' })).toContain('../elsewhere.md');
  expect(await refusal('undo', { ref: 't-none' })).toContain('No turn or commit');
});

test('it holds no lock between calls, and follows a folder and a hub that come and go', async () => {
  const team = new TestDevice();
  rmSync(team.root, { recursive: true });
  const [one, other] = await Promise.all([connect(team), connect(team, { name: 'other' })]);
  expect(await one.refusal('recall', { query: 'shelf' })).toContain('Make one with `crewfold init`');
  mkdirSync(team.root);
  expect(await one.refusal('remember', { text: 'Too early.' })).toContain('Run `crewfold init`');
  await team.json('init');

  let count = 0;
  const inParallel = async () => {
    const texts = [one, other, one, other, one, one].map(({ call }) =>
      call('remember', { text: `Shelf ${++count} is full.` }),
    );
    const turns = (await Promise.all(texts)).map(turnIn);
    const commits: { turn: string }[] = await team.json('history', '--limit', '6');
    expect(commits.map(({ turn }) => turn).sort()).toEqual(turns.sort());
  };
  await inParallel();
  await inParallel();
  const hub = await team.serve();
  await inParallel();
  await hub.stop('SIGKILL');
  await inParallel();
  await team.serve();
  expect((await other.call('recall', { query: 'shelf', limit: 50 })).match(/is full/g)).toHaveLength(count);
  expect(await team.run('mcp')).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('on a replica the host records the client, and memory still works while the host is away', async () => {
  const host = await newTeam();
  const hub = await host.serve();
  const laptop = await host.joinedBy();
  const { call, refusal } = await connect(laptop);
  const turn = turnIn(await call('remember', { text: 'The key is under the mat.' }));
  expect((await host.json('history'))[0]).toMatchObject({ author: 'mcp:desk-app', turn });

  await hub.stop();
  expect(await call('remember', { text: 'The mat is green.' })).toContain('saved on this device');
  expect(await call('recall', { query: 'mat' })).toMatch(/^(?=.*under the mat).*is green/s);
  expect(await call('history')).toContain(turn);
  expect(await refusal('undo', { ref: turn })).toContain('cannot be reached');
});
