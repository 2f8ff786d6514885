import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openWorkbench } from '../../src/workbench/open.ts';
import type { Scope } from '../../src/workbench/workbench.ts';
import { workingFolder } from '../../src/workbench/working-folder.ts';
import { tempFolder } from '../support/temp.ts';
import { benchAt, newBench, newSite, PRIVATE, waitingAt, watcher } from './bench.ts';

test('an unfit working folder is refused with its cause, also through a link', () => {
  const { site, home, folder } = newSite({ 'a.txt': '' });
  const causes = {
    [join(home, 'missing')]: /There is no folder/,
    [join(folder, 'a.txt')]: /is a file/,
    '/': /whole file system/,
    [home]: /is the home folder/,
    [dirname(home)]: /contains the home folder/,
    '/etc': /system folder/,
    '/usr/lib': /system folder/,
    '/var': /system folder/,
    [site.data]: /only the hub changes the data folder/,
    [join(site.data, 'bots')]: /only the hub changes the data folder/,
    [site.state]: /the vault/,
    [join(home, 'state/another-device')]: /the vault/,
    [site.scratch]: /the vault/,
    [join(home, '.ssh')]: /logins or keys/,
    [join(home, '.codex')]: /logins or keys/,
  };
  for (const [at, [path, cause]] of Object.entries(causes).entries()) {
    symlinkSync(path, join(folder, `link${at}`));
    for (const given of [path, join(folder, `link${at}`)])
      expect(() => workingFolder(site, given)).toThrow(cause);
  }
  expect(() => workingFolder(site, tmpdir())).toThrow(/cannot be a working folder/);
  for (const path of ['project', '~/project', ''])
    expect(() => workingFolder(site, path)).toThrow(/full path/);
  expect(() => workingFolder({ ...site, data: join(folder, 'team') }, folder)).toThrow(/contains the data/);
  expect(() => workingFolder({ ...site, state: join(folder, 's/d') }, folder)).toThrow(/contains the state/);
  symlinkSync(folder, join(home, 'short'));
  expect(workingFolder(site, join(home, 'short/'))).toBe(folder);
});

function opening(place: ReturnType<typeof newSite>, scope: Partial<Scope>) {
  const watching = watcher();
  const whole = { by: 'tasks/t', folder: place.folder, write: true, web: false, ...scope };
  return { ...watching, opened: openWorkbench(place.site, whole, watching) };
}

test('a folder waits for a yes, which covers what is below it but not more rights', async () => {
  const place = newSite({ 'sub/a.txt': '', '../project-two/a.txt': '' });
  const { approvals } = place.site;
  const reading = opening(place, { write: false });
  const asked = await waitingAt(place.site);
  expect(reading.events).toEqual([
    { type: 'waiting', message: expect.stringContaining(`crewfold approve ${asked.id}`) },
  ]);
  approvals.answer(asked, true);
  await reading.opened;
  expect(reading.events.at(-1)).toEqual({ type: 'resumed' });
  await opening(place, { write: false, folder: join(place.folder, 'sub') }).opened;

  for (const scope of [{ write: true }, { write: false, folder: `${place.folder}-two` }]) {
    const { opened } = opening(place, scope);
    approvals.answer(await waitingAt(place.site), false);
    await expect(opened).rejects.toMatchObject({ code: 'folder-refused' });
  }
});

test('a folder that the user named stays allowed, and an offered or a scratch one records nothing', async () => {
  const place = newSite({ '../state/work/t/a.txt': 'mine' });
  await opening(place, { isOffered: true }).opened;
  const scratch = await benchAt(place, { folder: join(place.site.scratch, 't'), isApproved: false });
  expect(await scratch.use('read', { path: 'a.txt' })).toBe('mine');
  expect(place.site.approvals.list()).toEqual([]);
  await opening(place, { isApproved: true }).opened;
  const later = opening(place, {});
  await later.opened;
  expect(later.events).toEqual([]);
});

test('an output folder is held to the same rules, and is not made before its yes', async () => {
  const [place, out] = [newSite(), join(tempFolder(), 'out')];
  const unfit = opening(place, { isApproved: true, outputs: [join(place.site.data, 'out')] });
  await expect(unfit.opened).rejects.toThrow(/data folder/);
  const { opened, stopper } = opening(place, { isOffered: true, outputs: [out] });
  expect(await waitingAt(place.site)).toMatchObject({ what: out });
  stopper.abort(new Error('cancelled'));
  await expect(opened).rejects.toThrow('cancelled');
  expect(existsSync(out)).toBe(false);
});

test('a scope without writing or the web has only the tools that read', async () => {
  const names = async (scope: Partial<Scope>) =>
    (await newBench({}, scope)).bench.tools.map(({ name }) => name);
  expect(await names({ write: false, web: false })).toEqual(['read', 'ls', 'find', 'grep']);
  expect((await names({})).slice(4)).toEqual(['write', 'edit', 'bash', 'fetch', 'web_search']);
});

test("the briefing has the folder's notes once and in bounds, and follows no link out", async () => {
  const notes = `\uFEFFUse tabs.\r\n${'More.\r\n'.repeat(20_000)}`;
  const { briefing } = (await newBench({ 'AGENTS.md': notes, 'CLAUDE.md': notes })).bench;
  expect(briefing.match(/says:\n\nUse tabs\.\nMore/g)).toHaveLength(1);
  expect(briefing.length).toBeLessThan(18_000);

  const place = newSite();
  symlinkSync(join(place.home, 'diary.md'), join(place.folder, 'AGENTS.md'));
  mkdirSync(join(place.folder, 'CLAUDE.md'));
  expect((await benchAt(place)).bench.briefing).not.toContain(PRIVATE);
});
