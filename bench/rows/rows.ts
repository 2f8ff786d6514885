import { bytes } from './bytes.ts';
import { commit } from './commit.ts';
import { firstSync } from './first-sync.ts';
import { http } from './http.ts';
import { memory } from './memory.ts';
import { recall } from './recall.ts';
import { restart } from './restart.ts';
import { save } from './save.ts';
import { search } from './search.ts';
import { taskRun } from './task-run.ts';
import { tasks } from './tasks.ts';
import { turn } from './turn.ts';

/** In the order that they run. Those that load the library come last, as a larger process is slower to fork. */
export const ROWS = {
  save,
  bytes,
  'first-sync': firstSync,
  http,
  restart,
  memory,
  turn,
  tasks,
  'task-run': taskRun,
  commit,
  search,
  recall,
};
