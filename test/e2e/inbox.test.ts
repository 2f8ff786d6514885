import { renameSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newTeam, type TestDevice } from '../support/crewfold.ts';

const INDEX = 'bots/assistant/AGENTS.md';
const NOTES = '# Notes\n\nCall the bank.\n';
/** A write that is younger counts as unread, and a save that lacks it is merged with it. */
const UNREAD_FOR_MS = 2000;

/** Vim moves the file to a backup name, and writes a new one. */
function saveAsVimDoes(team: TestDevice, text: string): void {
  renameSync(team.path(INDEX), team.path(`${INDEX}~`));
  team.write({ [INDEX]: text });
}

const addLine = {
  calls: [{ name: 'write_note', input: { path: 'AGENTS.md', content: `${NOTES}Buy stamps.\n` } }],
};

test("a save of a bot's index during its turn and the bot's write both survive, each under its author", async () => {
  const team = await newTeam({ [INDEX]: NOTES });
  const hub = await team.serve();
  await team.addBrain(({ toolResults }) => {
    if (toolResults.length > 0) return { text: 'Done.' };
    saveAsVimDoes(team, NOTES.replace('Notes', 'Errands'));
    return addLine;
  });
  await team.json('say', 'assistant', 'Add stamps.');
  expect(team.read(INDEX)).toBe('# Errands\n\nCall the bank.\nBuy stamps.\n');
  expect(await team.json('inbox')).toEqual([]);
  await hub.stop();
  const authorOf = (words: string) => team.git('log', '--format=%an', `-S${words}`, '--', INDEX).trim();
  expect([authorOf('Errands'), authorOf('stamps')]).toEqual(['user', 'assistant']);
});

test("after a save of a copy that the editor had long held, one command brings the bot's words back", async () => {
  const team = await newTeam({ [INDEX]: NOTES });
  const hub = await team.serve();
  await team.addBrain(({ toolResults }) => (toolResults.length > 0 ? { text: 'Done.' } : addLine));
  await team.json('say', 'assistant', 'Add stamps.');
  // The age of the write is the very thing under test, and the hub's clock cannot be set from outside.
  await pause(UNREAD_FOR_MS + 100);
  saveAsVimDoes(team, NOTES.replace('Notes', 'Errands'));
  await expect.poll(() => team.json('inbox')).toMatchObject([{ kind: 'stale-save', author: 'assistant' }]);
  expect(team.read(INDEX)).not.toContain('stamps');

  const [{ id }] = await team.json('list', 'inbox');
  expect((await team.run('inbox', 'list')).stdout).toBe(`${id}  *  assistant  ${INDEX}\n`);
  expect((await team.run('inbox', 'show', id.slice(0, 12))).stdout).toContain('+Buy stamps.');
  expect(await team.run('inbox', 'restore', id)).toMatchObject({
    code: 0,
    stdout: `Restored into ${INDEX}.\n`,
  });
  expect(team.read(INDEX)).toBe('# Errands\n\nCall the bank.\nBuy stamps.\n');
  expect(await team.json('inbox')).toEqual([]);
  expect((await team.json('history'))[0].paths.sort()).toEqual([INDEX, `inbox/${id}.md`]);
  await hub.stop();
  team.expectCleanRepository();
});

test('a replica restores and dismisses notes while its host is off', async () => {
  const host = await newTeam({ 'plan.md': 'Call on Monday.\n', 'inbox/backup.md': 'The backup failed.\n' });
  const hub = await host.serve();
  const replica = await host.joinedBy();
  replica.write({ 'plan.md': 'Call on Friday.\n' });
  host.write({ 'plan.md': 'Call on Sunday.\n' });
  const running = await replica.serve();
  await expect.poll(() => replica.json('inbox')).toHaveLength(2);
  await Promise.all([running.stop(), hub.stop()]);

  expect(await replica.json('inbox', 'restore', '2')).toMatchObject({ path: 'plan.md', status: 'changed' });
  expect(replica.read('plan.md')).toBe('Call on Friday.\n');
  expect(await replica.json('inbox', 'show', 'back')).toMatchObject({ body: 'The backup failed.' });
  expect(await replica.run('inbox', 'restore', 'back')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('holds no edit to restore'),
  });
  expect(await replica.json('inbox', 'dismiss', 'back')).toEqual({ dismissed: ['backup'] });
  expect(replica.read('inbox/backup.md')).toBeUndefined();
  expect((await replica.run('inbox', 'dismiss', '')).code).toBe(2);
});

test('a restore on a replica finds a file that was edited and renamed since the last commit', async () => {
  const host = await newTeam({ 'plan.md': 'Call the bank on Monday.\n' });
  const hub = await host.serve();
  const replica = await host.joinedBy();
  replica.write({ 'plan.md': 'Call the bank on Friday.\n' });
  host.write({ 'plan.md': 'Call the bank on Sunday.\n' });
  const running = await replica.serve();
  await expect.poll(() => replica.json('inbox')).toHaveLength(1);
  await Promise.all([running.stop(), hub.stop()]);

  replica.write({ 'plan.md': 'Call the bank on Sunday.\nToday.\n', 'other.md': 'Feed the cat on Sunday.\n' });
  renameSync(replica.path('plan.md'), replica.path('todo.md'));
  expect(await replica.json('inbox', 'restore', '2')).toMatchObject({ path: 'todo.md', status: 'changed' });
  expect([replica.read('todo.md'), replica.read('plan.md')]).toEqual([
    'Call the bank on Friday.\nToday.\n',
    undefined,
  ]);
});
