import { expect, test } from 'vitest';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { agentOf, botFiles, gate, lastOf, linesIn } from '../support/dialogs.ts';
import { puppet } from '../support/roster.ts';

interface Note {
  id: string;
  kind: string;
  title: string;
  body: string;
  read?: boolean;
}

const notes = (team: TestDevice): Promise<Note[]> => team.json('inbox');

/** As a schedule leaves it. */
const firing = (name: string, to: string, more = '') => ({
  [`outbox/${name}@1.md`]: `---\nto: ${to}\nfrom: crewfold\nbackground: schedules/${name}\n${more}---\nDo the round.\n`,
});

/** Runs a hub until these have been answered. */
async function runBackground(team: TestDevice, files: Record<string, string>) {
  team.write(files);
  const hub = await team.serve();
  await expect
    .poll(async () => [
      await team.json('outbox'),
      (await team.json('dialogs', '--all')).some((it: { working: boolean }) => it.working),
    ])
    .toEqual([[], false]);
  await hub.stop();
}

const withCook = (fields: string) =>
  newTeam({ ...botFiles('cook'), 'agents/cook.md': `---\n${fields}\n---\nYou cook.\n` });

test.each(['initiative: 0', 'initiative: 1', 'description: None is given'])(
  'with "%s" a background run can only read, notify, remember and propose',
  async (fields) => {
    const team = await withCook(fields);
    const { model, plan, has } = await puppet(team);
    plan([
      ['write_note', { path: 'a.md', content: 'A' }],
      ['ask_colleague', { to: 'assistant', text: 'Do it for me.' }],
      ['remember', { text: 'The oven is broken.' }],
    ]);
    await runBackground(team, firing('round', 'cook'));
    const acting = model.requests[0]?.tools.filter(
      (name) => !/^(read|recall|list|search|fetch|web|task_status)/.test(name),
    );
    expect(acting?.sort()).toEqual(['change_fact', 'forget', 'notify', 'propose', 'remember']);
    expect(team.read('bots/cook/a.md')).toBeUndefined();
    expect(await linesIn(team, 'assistant')).toEqual([]);
    expect(await team.json('list', 'facts')).toHaveLength(1);

    await has('cook', ['write_note', { path: 'a.md', content: 'A' }]);
    expect(team.read('bots/cook/a.md')).toBe('A');
  },
);

test('an agent that acts by itself cannot lend that to a colleague that does not', async () => {
  const team = await withCook('initiative: 2');
  const { plan } = await puppet(team);
  const write: [string, unknown] = ['write_note', { path: 'a.md', content: 'A' }];
  plan([write, ['ask_colleague', { to: 'researcher', text: 'You too.', noReply: true }]], [write]);
  await runBackground(team, firing('round', 'cook'));
  expect([team.read('bots/cook/a.md'), team.read('bots/researcher/a.md')]).toEqual(['A', undefined]);
  expect((await linesIn(team, 'researcher')).at(-1)).toMatch(/no tool named write_note/);
});

test('a proposal is a card, and a yes has it carried out once, with every tool', async () => {
  const team = await withCook('initiative: 1\ntools: [write_note]');
  const { model, plan } = await puppet(team);
  plan(
    [['propose', { title: 'Write the menu', plan: 'Soup on Monday.' }]],
    [['write_note', { path: 'menu.md', content: 'Soup' }]],
  );
  await runBackground(team, firing('round', 'cook'));
  const [card] = await team.json('card', 'list');
  expect(card).toMatchObject({ title: 'Write the menu', body: expect.stringContaining('> Soup on Monday.') });
  expect(team.read('bots/cook/menu.md')).toBeUndefined();

  await team.json('card', 'yes', card.id);
  expect(team.read('bots/cook/menu.md')).toBe('Soup');
  const asked = model.requests.length;
  await team.json('card', 'yes', card.id);
  expect(model.requests).toHaveLength(asked);
  team.expectCleanRepository();
});

test('the reply reaches the inbox, marked if late; nothing new leaves no note, and a failure a warning', async () => {
  const team = await newTeam(botFiles('calm', 'broken'));
  await team.addBrain((request) =>
    agentOf(request) === 'broken'
      ? { fail: { status: 400, message: 'No such luck' } }
      : { text: agentOf(request) === 'calm' ? 'NOTHING_NEW' : 'Call the dentist.' },
  );
  await runBackground(team, {
    ...firing('a', 'assistant', 'late: Monday at 09:00\n'),
    ...firing('b', 'calm'),
    ...firing('c', 'broken'),
  });
  expect(await notes(team)).toMatchObject([
    { kind: 'result', title: 'Call the dentist.', late: 'Monday at 09:00', source: 'schedules/a' },
    { kind: 'warning', body: expect.stringMatching(/No such luck.*crewfold retry c@1.*Do the round/s) },
  ]);
  expect(await team.json('dialogs')).toContainEqual(expect.objectContaining({ id: 'calm', unread: 0 }));

  const { turn } = (await team.json('messages', 'assistant')).at(-1);
  await team.run('undo', turn);
  expect(await notes(team)).toHaveLength(2);
});

test('a run that was queued in time, and then waited for the hub, is late too', async () => {
  const team = await newTeam();
  await team.addBrain(() => ({ text: 'Call the dentist.' }));
  await runBackground(team, firing('a', 'assistant', 'at: 2025-03-03T09:00:00Z\n'));
  expect(await notes(team)).toMatchObject([{ late: 'Monday 3 March 2025 at 09:00 (UTC)' }]);
  expect((await linesIn(team, 'assistant'))[0]).toContain('late: Monday 3 March');
});

test('a spent budget stops background runs with one notice, and not the user or a retry', async () => {
  const team = await withCook('budget:\n  backgroundRunsPerDay: 2');
  const model = await team.addBrain(() => ({ text: 'NOTHING_NEW' }));
  await runBackground(team, { ...firing('a', 'cook'), ...firing('b', 'cook'), ...firing('c', 'cook') });
  await runBackground(team, firing('d', 'cook'));
  expect(model.requests).toHaveLength(2);
  expect(await notes(team)).toMatchObject([
    { kind: 'warning', body: expect.stringMatching(/retry c@1.*retry d@1/s) },
  ]);

  await team.json('inbox', 'mark');
  await runBackground(team, firing('e', 'cook'));
  const [{ id }] = await team.json('inbox', '--unread');
  await team.json('inbox', 'dismiss', id);
  await runBackground(team, firing('f', 'cook'));
  expect(await notes(team)).toMatchObject([{ body: expect.stringContaining('retry f@1') }]);

  await team.json('say', 'cook', 'Still there?');
  expect(JSON.stringify(model.requests.at(-1)?.messages)).not.toContain('schedules/c');
  await team.json('retry', 'd@1');
  expect(model.requests.at(-1)?.tools).not.toContain('write_note');
  const [row, ...others] = await team.json('usage');
  expect([row, others]).toMatchObject([{ agent: 'cook', runs: 4, background: 2, budget: 2 }, []]);
  const [{ inputTokens }] = (await team.json('messages', 'cook')).slice(-1);
  expect([inputTokens > 0, row.inputTokens]).toEqual([true, 4 * inputTokens]);
});

test("the user's message does not join a background run, and gets every tool", async () => {
  const team = await newTeam();
  const held = gate();
  const model = await team.addBrain(async ({ index }) => {
    if (index > 0) return { text: 'Fine.' };
    await held.opened;
    return { calls: [{ name: 'list_files', input: {} }] };
  });
  await team.serve();
  team.write(firing('round', 'assistant'));
  await expect.poll(() => model.requests.length).toBe(1);
  await team.json('send', 'assistant', 'Hello');
  held.open();
  await expect.poll(() => model.requests.length).toBe(3);
  expect(
    model.requests.map((it) => [lastOf(it).endsWith('Hello'), it.tools.includes('write_note')]).slice(1),
  ).toEqual([
    [false, false],
    [true, true],
  ]);
});

test('a question is answered from the inbox, and what is read on one device is read on the other', async () => {
  const host = await newTeam();
  const { model, has } = await puppet(host);
  await host.serve();
  await has(
    'assistant',
    ['notify', { kind: 'question', text: 'Which day?' }],
    ['notify', { text: 'Booked.' }],
  );
  const laptop = await host.joinedBy();
  await laptop.serve();
  const [question, result] = await notes(laptop);
  await laptop.json('inbox', 'reply', String(question?.id), 'Tuesday');
  expect(model.requests.map(lastOf).at(-1)).toMatch(/Which day\?.*Tuesday/s);
  await expect.poll(() => host.json('inbox', '--unread')).toMatchObject([{ id: result?.id }]);
  await host.json('inbox', 'mark');
  await expect.poll(() => laptop.json('inbox', '--unread')).toEqual([]);
});

test('a message to an agent whose machine is away is kept, and the dialog says so once', async () => {
  const team = await withCook('machines: [laptop]');
  const model = await team.addBrain(() => ({ text: 'Soup.' }));
  for (const args of [
    ['say', 'cook', 'What is for dinner?'],
    ['say', 'assistant', 'Hello'],
  ])
    await team.run(...args);
  expect(await linesIn(team, 'cook')).toEqual([expect.stringMatching(/^note: .*laptop.*is kept/s)]);
  expect(await team.json('outbox')).toMatchObject([
    { to: 'cook', problem: expect.stringContaining('laptop') },
  ]);
  expect(model.requests.map(agentOf)).toEqual(['assistant']);

  await team.serve();
  team.write({ 'agents/cook.md': 'You cook anywhere.\n' });
  await expect
    .poll(async () => (await linesIn(team, 'cook')).slice(1))
    .toEqual(['user: What is for dinner?', 'agent: Soup.']);
});
