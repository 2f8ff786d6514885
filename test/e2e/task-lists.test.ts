import { renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';

const status = (n: number, fields: object = {}) =>
  JSON.stringify({
    state: 'done',
    owner: ['assistant', 'Assistant', 'bob', null][n % 4],
    acknowledged: n % 25 !== 0,
    call: n % 7 === 3 || undefined,
    ended: new Date(Date.UTC(2026, 0, 1, 0, (n * 37) % 101)).toISOString(),
    ...fields,
  });

const manyTasks = () =>
  Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`tasks/t${n}/status.json`, status(n)]));

test('with no hub, lists are what a hub answers', async () => {
  const team = await newTeam(manyTasks());
  const lists = async () => {
    const answers = [];
    for (const line of [
      'list',
      'list --owner ASSISTANT',
      'list --owner none',
      'pending',
      'pending --owner bob',
    ])
      answers.push(await team.json('task', ...line.split(' ')));
    return answers;
  };
  const alone = await lists();
  expect(alone.map(({ length }) => length)).toEqual([20, 20, 20, 5, 1]);
  await team.serve();
  expect(await lists()).toEqual(alone);
});

test('with no hub, an edit to an old task shows at once, however it was made', async () => {
  const team = await newTeam(manyTasks());
  const pending = async () =>
    (await team.json('task', 'pending', '--owner', 'eve')).map(({ id }: { id: string }) => id);
  expect(await pending()).toEqual([]);

  // As `rsync -t --inplace` would: the same size, inode and modification time.
  const path = 'tasks/t50/status.json';
  const { atime, mtime } = statSync(team.path(path));
  team.write({ [path]: status(50, { owner: 'eve' }) });
  utimesSync(team.path(path), atime, mtime);
  team.write({ 'tasks/new/status.json': '\ufeff{\r\n"State": "FAILED", "owner": "eve", // by hand\r\n}' });
  expect(await pending()).toEqual(['new', 't50']);

  renameSync(team.path('tasks/t50'), team.path('tasks/moved'));
  rmSync(team.path('tasks/new'), { recursive: true });
  expect(await pending()).toEqual(['moved']);
  renameSync(team.path('tasks/moved/status.json'), team.path('tasks/moved/Status.JSON'));
  expect(await pending()).toEqual(['moved']);
});

test('with no hub, a broken status.json is named and keeps its last good value, and nothing counts as deleted', async () => {
  const team = await newTeam(manyTasks());
  await team.json('task', 'pending');
  team.write({ 'tasks/t50/status.json': '{"state": ' });
  expect(await team.run('task', 'pending', '--owner', 'bob')).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^t50 {2}owner=bob {2}done/),
    stderr: expect.stringContaining('tasks/t50/status.json'),
  });
  await team.json('task', 'ack', 't25');
  expect(await team.json('task', 'list', '--all')).toHaveLength(120);
  team.expectCleanRepository();
});
