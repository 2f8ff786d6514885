import { type Kept, skim } from '../engine/skim.ts';
import { isSameName } from '../team/settings/lists.ts';
import { SETTINGS_PATH } from '../team/settings/settings.ts';
import { TICKETS } from '../team/tasks/order.ts';
import { RECENT } from '../team/tasks/shelf.ts';
import { isUnderWay, type Task, tasks } from '../team/tasks/task.ts';
import { activityOf, isOpen } from '../team/tasks/task-index.ts';
import type { Action } from './actions/action.ts';
import { taskActions } from './actions/tasks.ts';

/** The paths that one reading call can depend on, or `undefined` for the whole folder. */
export type Needs = (root: string, kept: Kept) => Promise<string[] | undefined>;

/** With more, opening the whole folder from its caches is as quick. */
const MOST_TASKS = 1500;

const noteOn = (task: Task) => ({
  owner: task.owner || 'none',
  at: task.call ? undefined : activityOf(task),
  isUnderWay: isUnderWay(task) || undefined,
  isOpen: isOpen(task) || undefined,
});
type Noted = [id: string, note: ReturnType<typeof noteOn>];

/**
 * With no hub, tasks would make every look at them slower as they pile up. This only narrows the field, and errs
 * on the wide side: the action itself decides what is shown.
 */
export function needsOf(action: Action, input: Record<string, unknown>): Needs | undefined {
  const { taskList, taskPending, taskStatus, taskLog } = taskActions;
  if (action === taskStatus || action === taskLog) {
    const id = String(input.id);
    return async (root, kept) =>
      (await skim(root, kept, tasks, noteOn))?.has(id) ? [`tasks/${id}`] : undefined;
  }
  if ((action !== taskList && action !== taskPending) || input.all) return undefined;
  const owner = input.owner === undefined ? undefined : String(input.owner).trim();
  return async (root, kept) => {
    const notes = await skim(root, kept, tasks, noteOn);
    if (!notes) return undefined;
    const spellings = [...new Set([...notes.values()].map((note) => note.owner))];
    const owners = new Set(spellings.filter((name) => owner === undefined || isSameName(owner, name)));
    const its = [...notes].filter(([, note]) => owners.has(note.owner));
    const groups =
      owner === undefined ? [its] : [...owners].map((name) => its.filter(([, note]) => note.owner === name));
    const shown =
      action === taskPending
        ? its.filter(([, note]) => note.isOpen)
        : [...its.filter(([, note]) => note.isUnderWay), ...groups.flatMap(latest)];
    const ids = [...shown, ...(await kept.store.entries(TICKETS))].map(([id]) => id);
    if (ids.length > MOST_TASKS) return undefined;
    return [SETTINGS_PATH, 'agents', ...ids.map((id) => `tasks/${id}/status.json`)];
  };
}

const latest = (group: Noted[]) =>
  group
    .filter(([, { at }]) => at !== undefined)
    .sort(([one, a], [other, b]) => Number(a.at) - Number(b.at) || (one < other ? -1 : 1))
    .slice(-RECENT);
