/** A run that is killed, with no chance to clean up, at one point of a turn's commit. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Folder } from '../../../src/engine/changes/folder.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { History } from '../../../src/engine/history/history.ts';
import { noCache } from '../../../src/engine/state/cache.ts';
import { LevelState } from '../../../src/engine/state/level-state.ts';

const [root = '', stateFolder = '', when, target = ''] = process.argv.slice(2);
const state = await LevelState.open(stateFolder);
const folder = await Folder.open({ store: new DiskStore(root), state });
const history = await History.open({
  root,
  queue: folder,
  state,
  cache: noCache,
  device: 'desk',
  commits: true,
});
folder.addFollower(history);
await folder.rescan();
await history.start();

const cook = { name: 'cook', turn: 't1' };
await folder.change({ author: cook }, (draft) => draft.write('a.md', 'cook'));
await folder.change({ author: { name: 'user' } }, (draft) => draft.write('a.md', 'user'));
await folder.change({ author: cook }, (draft) => draft.write('a.md', 'start'));

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  const isTarget = String(to).includes(target);
  if (isTarget && when === 'before') process.kill(process.pid, 'SIGKILL');
  renameSync(from, to);
  if (isTarget) process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();
await history.close();
