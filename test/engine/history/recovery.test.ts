import { spawnSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LevelState } from '../../../src/engine/state/level-state.ts';
import { tempFolder } from '../../support/temp.ts';
import { hubWith, openHub, repositoryWith } from './setup.ts';

function killedRun(when: string, target: string) {
  const { root } = repositoryWith({ 'a.md': 'start' });
  const stateFolder = tempFolder();
  const script = fileURLToPath(new URL('doomed-run.ts', import.meta.url));
  const run = spawnSync(process.execPath, ['--import', 'tsx', script, root, stateFolder, when, target], {
    env: {},
  });
  expect(run.signal, String(run.stderr)).toBe('SIGKILL');
  return { root, stateFolder };
}

test.each([
  ['before', '.git/objects/'],
  ['before', '.git/refs/heads/main'],
  ['after', '.git/refs/heads/main'],
  ['after', '.git/index'],
])('a kill %s the write of %s loses no author and repeats no commit', async (when, target) => {
  const { root, stateFolder } = killedRun(when, target);
  const state = await LevelState.open(stateFolder);
  onTestFinished(() => state.close());
  const hub = await openHub(root, { state });
  expect(await hub.story()).toEqual(['user: a.md', 'cook: a.md', 'user: a.md', 'cook: a.md']);
  await hub.expectSound();
  expect(
    readdirSync(join(root, '.git'), { recursive: true }).filter((name) => /\.lock|tmp-/.test(`${name}`)),
  ).toEqual([]);
  expect((await state.entries('history/')).map(([key]) => key)).toEqual(['branch']);
});

test('the locks of a killed run are recovered even when its state is gone', async () => {
  const { root } = killedRun('before', '.git/refs/heads/main');
  const hub = await openHub(root, { device: 'another' });
  await hub.turn('t2', { 'b.md': 'b' });
  await hub.expectSound();
});

test('a commit that cannot be written loses nothing, and is tried again', async () => {
  const hub = await hubWith({ 'a.md': 'one' }, { quietMs: 20 });
  const scratch = join(hub.root, '.git/crewfold');
  renameSync(scratch, `${scratch}-away`);
  writeFileSync(scratch, 'in the way');
  await hub.write({ name: 'cook', turn: 't1' }, { 'a.md': 'two' });
  await expect(hub.history.commitPending('t1')).rejects.toThrow();
  await hub.save({ 'a.md': 'three' });
  rmSync(scratch);
  await expect.poll(hub.story).toEqual(['user: a.md', 'cook: a.md', 'user: a.md']);
  expect(hub.git('show', 'HEAD~1:a.md')).toBe('two');
});

test('a change that could not be stored is not committed', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  vi.spyOn(hub.state, 'write').mockRejectedValueOnce(new Error('disk full'));
  await expect(hub.write({ name: 'cook', turn: 't1' }, { 'a.md': 'two' })).rejects.toThrow('disk full');
  expect(await hub.commit('t1')).toEqual([]);
  await hub.expectSound();
});

test('a deleted repository pauses, and a restart begins a new history with every file', async () => {
  const first = await hubWith({ 'a.md': 'a' });
  rmSync(join(first.root, '.git'), { recursive: true });
  expect(first.history.pauseReason()).toContain('gone');
  await first.close();
  const hub = await openHub(first.root, { state: first.state });
  expect(await hub.story()).toEqual(['user: a.md']);
  await hub.expectSound();
});
