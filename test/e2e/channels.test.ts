import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { agentOf, linesIn } from '../support/dialogs.ts';
import { idsIn, puppet, refusalOf } from '../support/roster.ts';

const ADD = ['channel', 'add', 'researcher', 'Night sky', 'What can be seen.', '--cron', '0 20 * * *'];

test("a channel's schedule fills it, apart from the dialog and the inbox, and only when there is news", async () => {
  const team = await newTeam();
  const model = await team.addBrain(({ index }) => ({ text: index === 0 ? 'Saturn is up.' : 'NOTHING_NEW' }));
  await team.json(...ADD);
  await team.json('schedule', 'run', 'channel-night-sky');
  await team.json('schedule', 'run', 'channel-night-sky');
  expect(model.requests[1]?.system).toContain('What can be seen.');
  expect(model.requests[1]?.messages).toContainEqual(expect.objectContaining({ text: 'Saturn is up.' }));
  expect(await team.json('channel', 'show', 'night SKY')).toMatchObject([
    { agent: 'researcher', text: 'Saturn is up.' },
  ]);
  expect([await team.json('inbox'), await linesIn(team, 'researcher')]).toEqual([[], []]);

  expect(await team.json('channel')).toMatchObject([{ id: 'night-sky', unread: 1 }]);
  await team.json('channel', 'mark', 'night-sky');
  expect(await team.json('channel')).toMatchObject([{ unread: 0 }]);
  team.expectCleanRepository();
});

test('only its keeper posts, and a wrong cron line or a taken title makes nothing', async () => {
  const team = await newTeam();
  const { has } = await puppet(team);
  await team.json(...ADD);
  await has('assistant', ['keep_channel', { title: 'Trains', topic: 'Delays.' }]);
  const { reply } = await has(
    'assistant',
    ['post_to_channel', { channel: 'trains', text: 'On time.' }],
    ['post_to_channel', { channel: 'night-sky', text: 'Cloudy.' }],
  );
  expect(reply).toMatch(/Posted in trains.*researcher keeps night-sky/s);
  expect((await refusalOf(team, ...ADD)).code).toBe('name-taken');
  expect(
    (await refusalOf(team, 'channel', 'add', 'assistant', 'Tides', 'High.', '--cron', '61 * * * *')).message,
  ).toMatch(/cron/);
  expect(await idsIn(team, 'channels')).toEqual(['night-sky', 'trains']);
});

test("a deleted agent's channels go to the main bot, and its schedules, watches, tasks and notes go with it", async () => {
  const team = await newTeam({
    'schedules/own.md': '---\nagent: researcher\ncron: 0 9 * * *\n---\nLook.\n',
    'watches/own.md': '---\nagent: researcher\nfiles: notes/*\n---\nLook.\n',
  });
  const { model, has } = await puppet(team);
  await team.json(...ADD);
  await has(
    'researcher',
    ['post_to_channel', { channel: 'night-sky', text: 'Saturn is up.' }],
    ['notify', { text: 'Look up.' }],
    ['start_task', { prompt: 'Count stars.' }],
  );
  await team.json('bot', 'delete', 'researcher', '--yes');
  const left = await Promise.all(['schedules', 'watches', 'tasks', 'inbox'].map((kind) => idsIn(team, kind)));
  expect(left).toEqual([['channel-night-sky'], [], [], []]);
  await team.json('schedule', 'run', 'channel-night-sky');
  expect(model.requests.map(agentOf).at(-1)).toBe('assistant');
  expect(await team.json('channel', 'show', 'night-sky')).toHaveLength(2);
});

test('removing a channel takes its schedule, and an undo brings it back with its posts', async () => {
  const team = await newTeam();
  const { has } = await puppet(team);
  await team.json(...ADD);
  await has('researcher', ['post_to_channel', { channel: 'night-sky', text: 'Saturn is up.' }]);
  const { commit } = await team.json('channel', 'remove', 'night-sky');
  expect(await idsIn(team, 'schedules')).toEqual([]);
  await team.json('undo', commit);
  expect(await team.json('channel', 'show', 'night-sky')).toMatchObject([{ text: 'Saturn is up.' }]);
});
