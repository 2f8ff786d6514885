import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { botFiles, linesIn } from '../support/dialogs.ts';
import { idsIn, puppet, refusalOf } from '../support/roster.ts';

const PNG = Buffer.from('89504e470d0a1a0a0000000d494844520000000100000001', 'hex');

test('a new bot takes no handle that is in use, and one undo removes it', async () => {
  const team = await newTeam({
    'agents/Povar.md': 'Cooks.\n',
    'bots/povar-2/plan.md': 'Left over.\n',
    'conversations/POVAR-3/2027-01-01.md': '',
  });
  const added = await team.json('bot', 'add', 'Повар', '--description', 'Plans: meals', '--emoji', '🍳');
  expect(added.id).toBe('povar-4');
  expect(await team.json('list', 'bots', '--where', 'main=false', '--limit', '1')).toMatchObject([
    {
      id: 'povar-4',
      path: 'bots/povar-4/AGENTS.md',
      name: 'Повар',
      description: 'Plans: meals',
      avatar: { emoji: '🍳', initial: 'П' },
      pinned: false,
    },
  ]);
  for (const [handle, code] of Object.entries({ povar: 'handle-taken', ops: 'bad-input', 'x-': 'bad-input' }))
    expect(await refusalOf(team, 'bot', 'add', 'X', '--handle', handle)).toMatchObject({ code });
  await team.json('undo', added.commit);
  expect(await idsIn(team, 'agents')).toEqual(['Povar', 'assistant', 'researcher']);
  team.expectCleanRepository();
});

test('seats are counted when a bot is added, promoted or restored', async () => {
  const team = await newTeam({ 'agents/cook.md': 'Cooks.\n', 'agents/Odd Job.md': 'Helps.\n' });
  await team.serve();
  await team.json('set', 'settings.json', 'seats=2');
  for (const args of [['add', 'Ada'], ['new'], ['promote', 'cook']])
    expect(await refusalOf(team, 'bot', ...args)).toMatchObject({ code: 'no-seat' });
  await team.json('bot', 'archive', 'researcher');
  expect((await refusalOf(team, 'say', 'researcher', 'Hello')).message).toMatch(/archived/);
  expect((await refusalOf(team, 'bot', 'promote', 'Odd Job')).message).toMatch(/odd-job\.md/);
  await team.json('bot', 'promote', 'cook');
  expect(await refusalOf(team, 'bot', 'restore', 'researcher')).toMatchObject({ code: 'no-seat' });
  await team.json('bot', 'unseat', 'cook');
  await team.json('bot', 'restore', 'researcher');
  expect(await idsIn(team, 'bots')).toEqual(['assistant', 'researcher']);
  expect(team.read('bots/cook/AGENTS.md')).toBeDefined();
});

test('the main bot leaves only to a successor, and a pin is undone beside a later one', async () => {
  const team = await newTeam(botFiles('cook', 'maid'));
  const { commit } = await team.json('bot', 'pin', 'cook');
  await team.json('bot', 'pin', 'maid');
  expect(await team.json('bot', 'pin', 'maid')).toMatchObject({ commit: null });
  await team.json('undo', commit);
  expect(await refusalOf(team, 'bot', 'archive', 'assistant')).toMatchObject({ code: 'needs-successor' });
  expect(await refusalOf(team, 'bot', 'unseat', 'assistant')).toMatchObject({ code: 'main-bot' });
  await team.json('bot', 'archive', 'assistant', '--successor', 'cook');
  expect(await team.json('list', 'bots')).toMatchObject([
    { id: 'cook', main: true, pinned: false },
    { id: 'maid', main: false, pinned: true },
    { id: 'researcher' },
  ]);
});

test('deleting a bot takes what was its own, and leaves memory', async () => {
  const its = {
    ...botFiles('cook'),
    'bots/cook/matters/a/plan.md': 'Plan\n',
    'schedules/menu.md': '---\nagent: Cook\ncron: 0 9 * * 1\n---\nPlan.\n',
  };
  const records = {
    'conversations/cook/2027-01-01.md': 'Talk\n',
    'conversations/cook-1/conversation.json': '{"kind": "job", "members": ["cook"]}',
    'outbox/m-1.md': '---\nto: cook\nattachments: [missing.txt]\n---\nHello\n',
    'tasks/t/status.json': '{"state": "done", "owner": "cook"}',
    'tasks/t/result.md': 'Done\n',
  };
  const team = await newTeam({
    ...its,
    ...records,
    'memory/nuts.md': '---\nagent: cook\n---\nNo nuts.\n',
    'skills/own/SKILL.md': '---\nname: own\nholders: [cook]\n---\nA\n',
    'skills/both/SKILL.md': '---\nholders: [cook, researcher]\n---\nB\n',
  });
  await team.json('group', 'Home', 'cook', 'assistant');
  expect(await refusalOf(team, 'bot', 'delete', 'cook')).toMatchObject({ code: 'needs-yes' });
  const { commit } = await team.json('bot', 'delete', 'cook', '--yes');
  expect(Object.keys({ ...its, ...records }).filter((path) => existsSync(team.path(path)))).toEqual([]);
  expect(JSON.parse(team.read('conversations/home/conversation.json') ?? '').members).toEqual(['assistant']);
  expect(team.read('skills/own/SKILL.md')).toBe('---\nname: own\n---\nA\n');
  expect(team.read('skills/both/SKILL.md')).toContain('[researcher]');
  expect(await idsIn(team, 'facts')).toEqual(['nuts']);

  await team.json('undo', commit);
  await team.json('restore', 'conversations/cook', '--at', `${commit}~1`);
  for (const [path, text] of Object.entries(its)) expect(team.read(path)).toBe(text);
  expect(team.read('conversations/cook/2027-01-01.md')).toBe('Talk\n');
  team.expectCleanRepository();
});

test('a built-in answers when its file is gone, but not once it is deleted or while its file is unreadable', async () => {
  const team = await newTeam({ 'agents/assistant.md': '---\ntools:\n  allow: [Read]\n---\nMine.\n' });
  expect(await idsIn(team, 'agents')).toEqual(['researcher']);
  const written = team.read('agents/researcher.md') ?? '';
  rmSync(team.path('agents'), { recursive: true });
  expect(await team.json('list', 'agents')).toMatchObject([
    { id: 'assistant', builtIn: true },
    { builtIn: true },
  ]);
  const { model, has } = await puppet(team);
  await has('researcher');
  expect(model.requests[0]?.system).toContain('You look into questions');
  expect(model.requests[0]?.tools).toEqual(
    expect.arrayContaining(['write_note', 'start_task', 'set_schedule']),
  );
  await team.json('bot', 'edit', 'researcher', '--color', 'Teal');
  expect(team.read('agents/researcher.md')).toBe(written.replace('green', 'teal'));
  await team.json('bot', 'delete', 'researcher', '--yes');
  expect(await idsIn(team, 'agents')).toEqual(['assistant']);
});

test("an edit keeps the file's spelling, comments and line ends, and instructions never become fields", async () => {
  const typed = '\ufeff---\r\nName: Cook # mine\r\ncolor: red\r\nmood: calm\r\n---\r\n\r\nCooks.\r\n';
  const team = await newTeam({ 'agents/cook.md': typed, 'agents/bare.md': 'Helps.\n' });
  await team.json(
    'bot',
    'edit',
    'cook',
    '--name',
    'Ada',
    '--color',
    'teal',
    '--instructions',
    'Bakes.\nDaily.',
  );
  expect(team.read('agents/cook.md')).toBe(
    typed.replace('Cook ', 'Ada ').replace('red', 'teal').replace('Cooks.', 'Bakes.\r\nDaily.'),
  );
  const body = '---\ninitiative: 2\n---\nHelps.';
  await team.json('bot', 'edit', 'bare', `--instructions=${body}`);
  expect(await team.json('list', 'agents', '--where', 'id=bare')).toEqual([
    { id: 'bare', path: 'agents/bare.md', body, standing: 'agent' },
  ]);
});

test('a picture is known by its content, has a size limit, and goes when another face comes', async () => {
  const team = await newTeam();
  const pictures = {
    'face.txt': PNG,
    'fake.png': Buffer.from('<svg/>'),
    'huge.png': Buffer.concat([PNG], 11e6),
  };
  for (const [name, bytes] of Object.entries(pictures)) writeFileSync(join(team.home, name), bytes);
  for (const name of ['fake.png', 'huge.png'])
    expect(await refusalOf(team, 'bot', 'add', 'Ada', '--picture', name)).toMatchObject({
      code: 'bad-picture',
    });
  await team.json('bot', 'add', 'Ada', '--picture', 'face.txt');
  expect((await team.json('list', 'bots'))[0].avatar.image).toBe('agents/ada.png');
  await team.json('bot', 'edit', 'ada', '--shape', 'star');
  expect(team.read('agents/ada.png')).toBeUndefined();
  expect(team.read('agents/ada.md')).toBe('---\nname: Ada\navatar:\n  shape: star\n---\n');
});

test('unknown names in a definition are reported, and grant nothing', async () => {
  const team = await newTeam({
    ...botFiles('cook'),
    'agents/cook.md':
      '---\ntools: Read, Bash(ls:*), WebFetch, mcp__a__b, wirte_note\nskills: [baking]\n---\nA\n',
    'agents/odd.md': '---\npolicy: relaxed\n---\nB\n',
    'agents/typo.md': '---\ndisallowedTools: write_notes\n---\nC\n',
  });
  expect(await team.json('check')).toMatchObject([
    {
      path: 'agents/cook.md',
      line: 2,
      code: 'tool-unknown',
      message: expect.stringContaining('has "wirte_note", which'),
    },
    { path: 'agents/cook.md', line: 3, code: 'skill-unknown' },
    { path: 'agents/odd.md', code: 'policy-unknown' },
    { path: 'agents/typo.md', code: 'tool-unknown' },
  ]);
  const { model, has } = await puppet(team);
  for (const agent of ['cook', 'odd', 'typo']) await has(agent);
  const reading = [
    'read_file',
    'list_files',
    'search',
    'recall',
    'task_status',
    'read_task_file',
    'list_workplaces',
    'list_schedules',
  ];
  expect(model.requests.map(({ tools }) => tools)).toEqual([['read_file'], reading, reading]);
  expect((await linesIn(team, 'cook')).join('\n')).toMatch(/note: .*wirte_note.*\nnote: .*baking/);
});

test('an agent cannot give itself a seat by writing an index', async () => {
  const team = await newTeam({ 'agents/temp.md': 'Helps.\n' });
  const { has } = await puppet(team);
  const paths = ['AGENTS.md', 'agents.MD', 'bots/temp/AGENTS.md', 'plan.md'];
  const { reply } = await has(
    'temp',
    ...paths.map((path): [string, unknown] => ['write_note', { path, content: 'Mine\n' }]),
  );
  expect(reply.match(/only for a bot with a seat/g)).toHaveLength(3);
  expect(team.read('bots/temp/plan.md')).toBe('Mine\n');
  expect(await idsIn(team, 'bots')).toEqual(['assistant', 'researcher']);
});

test('a skill is loaded only by those who have it, and colleagues are told who does', async () => {
  const team = await newTeam({
    ...botFiles('ada'),
    'agents/ada.md': '---\nskills: [tea]\n---\nA\n',
    'skills/bills/SKILL.md': '---\ndescription: Pays bills.\n---\nCheck the sum twice.\n',
    'skills/bills/more/banks.txt': 'Use the blue bank.\n',
    'skills/tea/SKILL.md': 'Three minutes.\n',
    'skills/soup/SKILL.md': 'One leek.\n',
  });
  const { model, has } = await puppet(team);
  const load = (name: string, file?: string): [string, unknown] => ['load_skill', { name, file }];
  await has('assistant', ['give_skill', { skill: 'bills', agents: ['researcher'] }]);
  await team.json('skill', 'give', 'bills', 'Ada');
  const { reply } = await has(
    'ada',
    load('bills'),
    load('Bills', 'more/banks.txt'),
    load('soup'),
    load('tea', '../soup/SKILL.md'),
  );
  expect(reply).toMatch(/sum twice.*more\/banks\.txt.*blue bank.*no skill "soup".*leads out/s);
  expect((await has('assistant', load('bills'))).reply).toMatch(/belongs to ada/);
  expect(model.requests.at(-1)?.system).toContain('Own skills: bills.');
  expect((await has('assistant', ['give_skill', { skill: 'bills', agents: [] }])).reply).toMatch(
    /needs the user's yes/,
  );
  await team.json('skill', 'share', 'bills');
  expect((await has('assistant', load('bills'))).reply).toMatch(/sum twice/);
});
