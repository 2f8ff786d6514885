import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { expectNowhere, githubToken, noise, privateKey } from '../support/secrets.ts';
import { tempFolder } from '../support/temp.ts';

const TOKEN = githubToken();
const PLAN = 'Leave on Monday.\n\nGo by train.\n\nPack light.\n';
const SAVED = `${PLAN}Bring a map.\nToken: ${TOKEN}\n`;
const FIXED = `${PLAN}Bring a map.\n`;

const problemsOf = async (device: TestDevice) => JSON.parse((await device.run('check', '--json')).stdout);
const has = (device: TestDevice, path: string, text: string | undefined) =>
  expect.poll(() => device.read(path)).toBe(text);

/** Once a later file has crossed, so has everything before it. */
async function crossed(from: TestDevice, to: TestDevice) {
  const mark = `${noise(8, from.home + performance.now())}.md`;
  await from.json('status');
  from.write({ [mark]: mark });
  await has(to, mark, mark);
}

describe.each(['host', 'replica'])('on the %s', (side) => {
  async function heldPlan() {
    const host = await newTeam({ 'plan.md': PLAN });
    const hubs = new Map([[host, await host.serve()]]);
    const replica = await host.joinedBy();
    hubs.set(replica, await replica.serve());
    const [here, there] = side === 'host' ? [host, replica] : [replica, host];
    here.write({ 'plan.md': SAVED });
    await crossed(here, there);
    const restart = async () => {
      const hub = hubs.get(here);
      await hub?.stop();
      hubs.set(here, await here.serve('--port', new URL(hub?.origin ?? '').port));
    };
    const stop = () => Promise.all([...hubs.values()].map((hub) => hub.stop()));
    return { host, here, there, restart, stop };
  }

  test('a saved secret stays here, through an edit elsewhere, renames and a restart, and then both edits merge', async () => {
    const { host, here, there, restart, stop } = await heldPlan();
    expect(await problemsOf(here)).toMatchObject([{ path: 'plan.md', line: 7, code: 'secret-in-file' }]);
    expect(await here.json('search', 'map')).toMatchObject([{ path: 'plan.md' }]);
    expect(await there.json('list', 'inbox')).toMatchObject([{ kind: 'withheld', file: 'plan.md' }]);
    expect(there.read('plan.md')).toBe(PLAN);

    there.write({ 'plan.md': PLAN.replace('Monday', 'Friday') });
    await crossed(there, here);
    renameSync(here.path('plan.md'), here.path('trip.md'));
    await has(there, 'trip.md', PLAN.replace('Monday', 'Friday'));
    await restart();
    renameSync(there.path('trip.md'), there.path('journey.md'));
    await has(here, 'journey.md', SAVED);
    expect(await problemsOf(here)).toMatchObject([{ path: 'journey.md' }]);

    here.write({ 'journey.md': FIXED });
    for (const device of [here, there]) await has(device, 'journey.md', FIXED.replace('Monday', 'Friday'));
    await crossed(here, there);
    await stop();
    for (const device of [here, there]) {
      expect([device.read('plan.md'), device.read('trip.md')]).toEqual([undefined, undefined]);
      expect([await problemsOf(device), await device.json('list', 'inbox')]).toEqual([[], []]);
      await expectNowhere([TOKEN], device, { state: device === there });
    }
    host.expectCleanRepository();
  });

  test('a held file outlives a deletion elsewhere, and once allowed it is edited on either device like any other', async () => {
    const { here, there } = await heldPlan();
    rmSync(there.path('plan.md'));
    await crossed(there, here);
    expect(here.read('plan.md')).toBe(SAVED);
    await here.json('vault', 'allow', 'plan.md');
    await has(there, 'plan.md', SAVED);
    appendFileSync(there.path('plan.md'), 'More.\n');
    await has(here, 'plan.md', `${SAVED}More.\n`);
    appendFileSync(here.path('plan.md'), `${githubToken('another')}\n`);
    expect(await problemsOf(here)).toMatchObject([{ line: 9 }]);
  });

  test('deleting a held file keeps an edit that was made elsewhere meanwhile', async () => {
    const { here, there } = await heldPlan();
    there.write({ 'plan.md': `First.\n${PLAN}` });
    await crossed(there, here);
    rmSync(here.path('plan.md'));
    await has(here, 'plan.md', `First.\n${PLAN}`);
  });
});

test("an agent's write to a held file is committed and can be undone, and the saved words are kept", async () => {
  const path = 'bots/assistant/plan.md';
  const team = await newTeam({ [path]: PLAN });
  const contents = [PLAN.replace('Monday', 'Friday'), PLAN.replace('train', 'boat')];
  const model = await team.addBrain(({ index }) => {
    const write = { name: 'write_note', input: { path, content: contents[index / 2] } };
    return index % 2 ? { text: 'Done.' } : { calls: [{ name: 'read_file', input: { path } }, write] };
  });
  team.write({ [path]: SAVED });
  const { turn } = await team.json('say', 'assistant', 'Move it.');
  await team.json('say', 'assistant', 'By boat.');
  expect(team.git('show', `HEAD:${path}`)).toMatch(/Friday.*boat/s);
  await team.json('undo', turn);
  expect(team.read(path)).toBe(SAVED);
  await expectNowhere([TOKEN], team, { except: [path], state: false });
  expect(JSON.stringify(model.requests)).not.toContain(TOKEN);

  const { names } = await team.json('vault', 'move', path);
  expect(team.read(path)).toBe(SAVED.replace('train', 'boat').replace(TOKEN, `{{secret:${names[0]}}}`));
  expect((await team.json('vault', 'get', names[0])).value).toBe(TOKEN);
  team.expectCleanRepository();
});

test('a model gets no part of a secret from held instructions, a search, or a read that starts inside it', async () => {
  const team = await newTeam({ 'bots/AGENTS.md': `${TOKEN} opens the repository.\n` });
  const calls = [
    { name: 'read_file', input: { path: 'bots/AGENTS.md', offset: 2 } },
    { name: 'search', input: { query: 'repository' } },
  ];
  const model = await team.addBrain(({ index }) => (index ? { text: 'Done.' } : { calls }));
  await team.json('say', 'assistant', 'Look.');
  expect(model.requests[0]?.system).toContain('}} opens the repository.');
  expect(JSON.stringify(model.requests)).not.toContain(TOKEN.slice(-10));
});

test('a dialog goes on being committed while its transcript is held', async () => {
  const team = await newTeam();
  await team.addBrain(({ index }) => ({ text: `Reply ${index}.` }));
  await team.json('say', 'assistant', 'One.');
  const path = team.git('ls-files', 'conversations/assistant/2*').trim();
  appendFileSync(team.path(path), `${TOKEN}\n`);
  await team.json('say', 'assistant', 'Two.');
  expect(team.git('show', `HEAD:${path}`)).toMatch(/Reply 0.*Two.*Reply 1/s);
  await team.json('vault', 'move', path);
  expect(team.read(path)?.match(/Reply \d|\{\{secret/g)).toEqual(['Reply 0', '{{secret', 'Reply 1']);
  await expectNowhere([TOKEN], team, { state: false });
});

test('a new file with a secret is listed and patched, and moving the secret out leaves valid fields', async () => {
  const team = await newTeam({
    'agents/cook.md': `---\r\ndescription: Cooks\r\ntoken: ${TOKEN}\r\n---\r\nCook.\r\n`,
  });
  await team.json('set', 'agents/cook.md', 'name=Bakes');
  expect(await team.json('list', 'agents')).toContainEqual(expect.objectContaining({ name: 'Bakes' }));
  expect(team.git('ls-files', 'agents/cook.md')).toBe('');
  const { names } = await team.json('vault', 'move', 'agents/cook.md');
  expect(team.git('show', 'HEAD:agents/cook.md')).toContain(`\r\ntoken: "{{secret:${names[0]}}}"\r\n`);
  await expectNowhere([TOKEN], team, { state: false });
});

test('an inbox note that quotes lines of a held key has its name in their place', async () => {
  const path = 'bots/assistant/keys.md';
  const unclosed = privateKey().split('\n').slice(0, -1);
  const team = await newTeam({ [path]: 'Monday\n' });
  await team.addBrain(({ index }) => {
    if (index === 0) team.write({ [path]: `${unclosed.join('\n')}\n\nSunday\n`.replace('\n\n', '\n- ') });
    return index
      ? { text: 'Done.' }
      : { calls: [{ name: 'write_note', input: { path, content: 'Friday\n' } }] };
  });
  await team.json('say', 'assistant', 'Move it.');
  expect(JSON.stringify(await team.json('list', 'inbox'))).toMatch(/\{\{secret:private-key.*Friday/);
  await expectNowhere(unclosed.slice(1), team, { except: [path], state: false });
});

test('after device state is lost, an allowed file is not held again, and git keeps the clean version of a held one', async () => {
  const team = await newTeam({ 'plan.md': PLAN, 'allowed.md': githubToken('allowed') });
  await team.json('vault', 'allow', 'allowed.md');
  team.write({ 'plan.md': SAVED });
  rmSync((await team.json('status')).state, { recursive: true });
  await team.json('init');
  expect(await problemsOf(team)).toMatchObject([{ path: 'plan.md' }]);
  expect(team.git('show', 'HEAD:plan.md')).toBe(PLAN);
});

test('no command or agent removes held words that history lacks, and no undo touches the note of a hold', async () => {
  const team = await newTeam();
  const amend = { old: 'By hand.', new: 'By an agent.' };
  const model = await team.addBrain(({ index }) =>
    index ? { text: 'Done.' } : { calls: [{ name: 'change_self', input: { amend } }] },
  );
  await team.json('bot', 'add', 'Cook', '--description', 'Cooks', '--instructions', 'Cook.');
  const saved = `${team.read('agents/cook.md')}\nBy hand.\n\n${TOKEN}\n`;
  team.write({ 'agents/cook.md': saved });
  for (const command of ['edit cook --instructions Other', 'delete cook --yes'])
    expect((await team.run('bot', ...command.split(' '))).stderr).toContain('vault move agents/cook.md');
  await team.json('say', 'cook', 'Change.');
  expect(JSON.stringify(model.requests[1])).toContain('history lacks');
  expect(team.read('agents/cook.md')).toBe(saved);

  await team.json('bot', 'edit', 'cook', '--description', 'Bakes');
  await team.json('vault', 'move', 'agents/cook.md');
  await team.json('undo', team.git('rev-parse', 'HEAD').trim());
  expect(await team.json('list', 'inbox')).toEqual([]);
});

test('a secret typed into a command reaches no file, id or commit message', async () => {
  const team = await newTeam();
  const [name = '', title = '', text = ''] = ['name', 'title', 'text'].map((seed) => githubToken(seed));
  const { id } = await team.json('bot', 'add', name);
  await team.json('bot', 'edit', id, '--instructions', `Use ${text}.`);
  await team.json('group', `Key ${title}`, 'assistant', id);
  team.write({ 'plan.md': PLAN });
  await team.json('set', 'plan.md', 'db.password=kq7Vzr2mw9', 'keyEnv=WORK_KEY', 'count=3');
  expect(team.read('plan.md')).toMatch(/password: .\{\{secret:.*keyEnv: WORK_KEY\ncount: 3\n/s);
  expect(await team.json('list', 'inbox')).toEqual([]);
  await expectNowhere([name, title, text, 'kq7Vzr2mw9'], team, { state: false });
  expect(team.git('log', '--stat', '-p')).not.toMatch(/ghp/i);
});

test('an import names the files that are held, is not undone without them, and knows them after a move', async () => {
  const team = await newTeam();
  const source = tempFolder();
  mkdirSync(join(source, 'agents'));
  writeFileSync(join(source, 'agents/imp.md'), `---\nname: imp\ntoken: ${TOKEN}\n---\nWork.\n`);
  expect((await team.run('import', source, '--dry-run')).stdout).toMatch(/agents\/imp.md .* would be held/);
  const { agents, commit } = await team.json('import', source);
  expect(agents).toMatchObject([{ held: ['agents/imp.md'] }]);
  expect((await team.run('undo', commit)).stderr).toMatch(/Nothing was undone.*agents\/imp.md/);
  await team.json('vault', 'move', 'agents/imp.md');
  expect((await team.json('import', source)).agents).toMatchObject([{ id: 'imp', status: 'same' }]);
  rmSync(team.path('agents/imp.md'));
  await team.json('undo', commit);
});

test('an attachment with a secret that is not UTF-8 is refused before it is copied', async () => {
  const team = await newTeam();
  const file = join(tempFolder(), 'keys.txt');
  const wide = () => Buffer.from(`\ufeffkey ${TOKEN}`, 'utf16le');
  for (const bytes of [wide(), wide().swap16(), Buffer.from(`caf\xe9 ${TOKEN}`, 'latin1')]) {
    writeFileSync(file, bytes);
    expect((await team.run('say', 'assistant', 'See.', '--attach', file)).stderr).toContain(
      'Save it as UTF-8',
    );
  }
  expect(existsSync(team.path('conversations/assistant/attachments'))).toBe(false);
});
