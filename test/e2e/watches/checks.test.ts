import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestDevice } from '../../support/crewfold.ts';
import { refusalOf } from '../../support/roster.ts';
import { githubToken } from '../../support/secrets.ts';
import { tempFolder } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';
import {
  approveAll,
  standingOf,
  startPage,
  wakesNow,
  warningsIn,
  watchFile,
  watchingTeam,
} from '../../support/watches.ts';

const SYSTEM_PATH = '/usr/bin:/bin';

test('a page wakes when its text changes, and one that is down gives one notice', async () => {
  const page = await startPage('<p>Tea</p><p>4 euros</p><script>1</script>');
  const { team, wakings, woken } = await watchingTeam({ 'watches/tea.md': watchFile(`url: ${page.url}`) });
  await team.serve();
  await expect.poll(() => team.json('approve')).toMatchObject([{ kind: 'address', what: page.url }]);
  expect(page.paths).toEqual([]);
  await approveAll(team);
  await expect.poll(() => page.paths).toHaveLength(1);

  page.html = '<p class="new">Tea</p>\n<p>4   euros</p><script>2</script>';
  expect(await wakesNow(team, 'tea')).toBe(false);
  for (page.status of [500, 404, 200, 500]) expect(await wakesNow(team, 'tea')).toBe(false);
  expect(await warningsIn(team)).toMatchObject([{ body: expect.stringContaining('500') }]);
  expect((await standingOf(team, 'tea')).state).toBe('failing');

  Object.assign(page, { status: 200, html: `<p>Tea</p><p>5 euros</p><p>${githubToken()}</p>` });
  expect(await wakesNow(team, 'tea')).toBe(true);
  expect(await woken(1)).toMatch(/-4 euros\n\+5 euros\n\+\{\{secret:/);
  expect(await team.json('messages', 'cook')).toContainEqual(
    expect.objectContaining({ role: 'note', outside: true }),
  );
  expect(await wakesNow(team, 'tea')).toBe(false);
  expect(wakings).toHaveLength(1);
});

test("a secret in an address stays out of the file, and is sent only with the host's yes", async () => {
  const [page, token] = [await startPage('<p>Mine</p>'), githubToken()];
  const { team } = await watchingTeam();
  await team.json('watch', 'add', 'cook', 'Look.', '--url', `${page.url}?key=${token}`, '--name', 'feed');
  await team.json('watch', 'check', 'feed');
  expect(page.paths).toEqual([`/?key=${token}`]);
  expect(team.read('watches/feed.md')).not.toContain(token);
  await team.json('approve', '--address', page.url);
  team.write({ 'watches/feed.md': team.read('watches/feed.md')?.replace('?key', 'other?key') ?? '' });
  expect((await team.run('watch', 'check', 'feed')).stdout).toContain('needs your yes');
  expect(page.paths).toHaveLength(1);
});

test('a command wakes each time that it starts to succeed, and not again on a new host', async () => {
  const folder = tempFolder();
  const { team, wakings, woken } = await watchingTeam();
  team.env.PATH = SYSTEM_PATH;
  await team.json(
    'watch',
    'add',
    'cook',
    'Look.',
    '--name',
    'built',
    '--command',
    'cat out',
    '--folder',
    folder,
    '--every',
    '1s',
  );
  const hub = await team.serve();
  await expect.poll(async () => (await standingOf(team, 'built')).why).toContain('It exits with 1');
  writeFileSync(join(folder, 'out'), 'Build 1');
  expect(await woken(1)).toContain('$ cat out\nBuild 1');
  expect(await wakesNow(team, 'built')).toBe(false);
  await expect.poll(() => team.json('list', 'inbox')).toHaveLength(1);
  await hub.stop();
  rmSync(join(folder, 'out'));
  expect(await wakesNow(team, 'built')).toBe(false);
  writeFileSync(join(folder, 'out'), 'Build 2');
  expect(await wakesNow(team, 'built')).toBe(true);
  expect(wakings).toHaveLength(2);

  const clone = new TestDevice();
  clone.env.PATH = SYSTEM_PATH;
  team.git('clone', '-q', '.', clone.root);
  await clone.json('host', 'take');
  expect((await clone.run('watch', 'check', 'built')).stdout).toContain('needs your yes');
  await approveAll(clone);
  expect(await clone.json('watch', 'check', 'built')).toMatchObject({ state: 'watching', woke: false });
});

test("a replica's command waits for the host's yes, which holds for those very terms", async () => {
  const folder = tempFolder();
  const { team, woken } = await watchingTeam();
  team.env.PATH = SYSTEM_PATH;
  await team.serve();
  const laptop = await team.joinedBy();
  const added = await laptop.json(
    'watch',
    'add',
    'cook',
    'Look.',
    '--name',
    'mark',
    '--command',
    'touch ran',
    '--folder',
    folder,
  );
  expect(added.warnings).toEqual([expect.stringContaining('a yes on the host')]);
  expect((await laptop.run('watch', 'check', 'mark')).stdout).toContain('needs your yes');
  expect(await laptop.json('approve', '--all')).toEqual([]);
  await approveAll(team);
  expect((await team.json('watch', 'check', 'mark')).why).toMatch(/exits with 1.*Read-only/);

  await team.json('set', 'watches/mark.md', 'sandbox=false');
  await expect
    .poll(() => team.json('approve', '--all'))
    .toMatchObject([{ state: 'waiting', terms: expect.stringContaining('no sandbox') }]);
  expect(existsSync(join(folder, 'ran'))).toBe(false);
  await approveAll(team);
  await woken(1);
  expect(existsSync(join(folder, 'ran'))).toBe(true);
  await team.json('watch', 'remove', 'mark');
  await expect.poll(() => team.json('approve', '--all')).toEqual([]);
});

test('a command that cannot be started, or prints without end, gives a notice, and unfit places are refused', async () => {
  const { team, wakings } = await watchingTeam();
  team.env.PATH = SYSTEM_PATH;
  for (const command of ['no-such-program', 'yes']) {
    await team.json('watch', 'add', 'cook', 'Look.', '--name', command, '--command', command);
    expect((await team.run('watch', 'check', command)).code).toBe(1);
  }
  expect((await warningsIn(team)).map(({ body }) => body).sort()).toEqual([
    expect.stringContaining('not found'),
    expect.stringContaining('without end'),
  ]);
  expect(wakings).toEqual([]);
  const pdfs = tempFolder({ 'a.pdf': '', 'b.pdf': '' });
  for (const [code, ...flags] of [
    ['no-folder', '--command', 'true', '--folder', 'missing'],
    ['path-hidden', '--command', 'test -f ~/Downloads/a.pdf'],
    ['own-folder', '--files', '~/team/*.md'],
    ['bad-input', '--files', join(pdfs, 'a.pdf'), join(pdfs, 'b.pdf')],
  ])
    expect((await refusalOf(team, 'watch', 'add', 'cook', 'Look.', ...flags)).code).toBe(code);
  expect(await team.json('approve', '--all')).toHaveLength(2);
});

test('an idle hub with 100 watches calls no model, and writes nothing in the folder', async () => {
  const page = await startPage('<p>Still</p>');
  const conditions = [
    (n: number) => `url: ${page.url}${n}`,
    (n: number) => `files: notes/${n}`,
    () => 'webhook: true',
    () => 'command: exit 1',
  ];
  const files = Array.from({ length: 100 }, (_, n) => [
    `watches/w${n}.md`,
    watchFile(conditions[n % 4]?.(n) ?? ''),
  ]);
  const { team, model } = await watchingTeam(Object.fromEntries(files));
  team.env.PATH = SYSTEM_PATH;
  await team.json('approve', '--address', page.url);
  await team.json('watch', 'add', 'cook', 'Look.', '--command', 'exit 1');
  const before = filesIn(team.root);
  const hub = await team.serve();
  await expect
    .poll(async () => (await team.json('watch', 'list')).filter((it: { checked: string }) => it.checked))
    .toHaveLength(51);
  await hub.stop();
  expect(filesIn(team.root)).toEqual(before);
  expect([page.paths.length, model.requests.length]).toEqual([25, 0]);
});
