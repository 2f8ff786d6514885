import type { Team } from '../team.ts';
import { isError, unreadable } from './files.ts';
import { orderIn, sessionKey } from './order.ts';
import { isUnderWay, type Task, tasks } from './task.ts';

/** What lists need, kept current so that none of them walks through every task. */
export class TaskIndex {
  /** Queued, running or pending, as far as their files tell. */
  readonly open = new Map<string, Task>();
  private readonly all = new Map<string, Task>();
  /** By group, and in each from the least to the most recently active. */
  private readonly groups = new Map<string, Task[]>();
  /** Why each status.json that cannot be read cannot, by id. */
  readonly problems = new Map<string, string>();

  constructor(team: Team) {
    const view = team.views.collection('tasks');
    for (const task of view.list().sort(byActivity)) this.add(task);
    view.subscribe((events) => {
      for (const { id } of events) {
        this.remove(id);
        const task = view.get(id);
        if (task) this.add(task);
      }
    });
    for (const fault of team.views.diagnostics('tasks').reverse().filter(isError))
      this.problems.set(tasks.idOf(fault.path), unreadable(fault));
    // The view tells nobody of a file that breaks.
    team.queue.addFollower({
      follow: ({ files }, batch) => {
        for (const { path, after } of files.filter(({ path }) => tasks.matches(path))) {
          const fault = after && team.views.problemsIn(path, after.bytes).find(isError);
          batch.onStored(() => {
            if (fault) this.problems.set(tasks.idOf(path), unreadable({ path, ...fault }));
            else this.problems.delete(tasks.idOf(path));
          });
        }
      },
    });
  }

  ids(): string[] {
    return [...new Set([...this.all.keys(), ...this.problems.keys()])];
  }

  /** Without foreground calls. `null` asks for those that have no owner. */
  recent(owner: string | null | undefined, count: number): Task[] {
    return this.groups.get(ownerGroup(owner))?.slice(-count) ?? [];
  }

  inSession(key: string | undefined): Task[] {
    return [...((key && this.groups.get(key)) || [])];
  }

  private add(task: Task): void {
    this.all.set(task.id, task);
    if (isOpen(task)) this.open.set(task.id, task);
    for (const name of groupsOf(task)) {
      const group = this.groups.get(name) ?? [];
      group.splice(placeIn(group, task), 0, task);
      this.groups.set(name, group);
    }
  }

  private remove(id: string): void {
    const task = this.all.get(id);
    if (!task) return;
    this.all.delete(id);
    this.open.delete(id);
    for (const name of groupsOf(task)) {
      const group = this.groups.get(name) ?? [];
      group.splice(placeIn(group, task), 1);
    }
  }
}

export const isOpen = (task: Task): boolean => isUnderWay(task) || !(task.acknowledged || task.call);

const ownerGroup = (owner: string | null | undefined) => (owner === undefined ? 'all' : `of ${owner ?? ''}`);

/** Where the task is, or belongs. */
function placeIn(group: Task[], task: Task): number {
  let [low, high] = [0, group.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (byActivity(group[middle] as Task, task) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function groupsOf(task: Task): string[] {
  const session = sessionKey(orderIn(task));
  const listed = task.call ? [] : [ownerGroup(undefined), ownerGroup(task.owner ?? null)];
  return session ? [session, ...listed] : listed;
}

type Dated = Pick<Task, 'id' | 'created' | 'started' | 'ended'>;

export const activityOf = ({ ended, started, created }: Dated): number =>
  Date.parse(ended ?? started ?? created ?? '') || 0;

export const byActivity = (a: Dated, b: Dated): number =>
  activityOf(a) - activityOf(b) || Number(a.id > b.id) - Number(a.id < b.id);
