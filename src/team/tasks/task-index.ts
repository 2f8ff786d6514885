import type { Team } from '../team.ts';
import { unreadable } from './files.ts';
import { orderIn, sessionKey } from './order.ts';
import { isUnderWay, type Task, tasks } from './task.ts';

/** What lists need, kept current so that none of them walks through every task. */
export class TaskIndex {
  /** Queued, running or pending, as far as their files tell. */
  readonly open = new Map<string, Task>();
  private readonly all = new Map<string, Task>();
  /** By group, and in each from the least to the most recently active. */
  private readonly groups = new Map<string, Task[]>();
  private faults: Map<string, string> | undefined;

  constructor(private readonly team: Team) {
    const view = team.views.collection('tasks');
    for (const task of view.list().sort(byActivity)) this.add(task);
    view.subscribe((events) => {
      for (const { id } of events) {
        this.remove(id);
        const task = view.get(id);
        if (task) this.add(task);
      }
    });
    team.queue.addFollower({
      follow: ({ files }, batch) => {
        if (files.some(({ path }) => tasks.matches(path))) batch.onStored(() => this.forgetFaults());
      },
    });
  }

  /** Why each status.json that cannot be read cannot, by id. */
  get problems(): Map<string, string> {
    this.faults ??= new Map(
      this.team.views
        .diagnostics('tasks')
        .filter(({ severity }) => severity === 'error')
        .map((fault) => [tasks.idOf(fault.path), unreadable(fault)]),
    );
    return this.faults;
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

  private forgetFaults(): void {
    this.faults = undefined;
  }

  private add(task: Task): void {
    this.all.set(task.id, task);
    if (isUnderWay(task) || !(task.acknowledged || task.call)) this.open.set(task.id, task);
    for (const name of groupsOf(task)) {
      const group = this.groups.get(name) ?? [];
      group.splice(group.findLastIndex((other) => byActivity(other, task) < 0) + 1, 0, task);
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
      group.splice(group.lastIndexOf(task), 1);
    }
  }
}

const ownerGroup = (owner: string | null | undefined) => (owner === undefined ? 'all' : `of ${owner ?? ''}`);

function groupsOf(task: Task): string[] {
  const session = sessionKey(orderIn(task));
  const listed = task.call ? [] : [ownerGroup(undefined), ownerGroup(task.owner ?? null)];
  return session ? [session, ...listed] : listed;
}

type Dated = Pick<Task, 'id' | 'created' | 'started' | 'ended'>;

const activityOf = ({ ended, started, created }: Dated) => Date.parse(ended ?? started ?? created ?? '') || 0;

export const byActivity = (a: Dated, b: Dated): number =>
  activityOf(a) - activityOf(b) || (a.id < b.id ? -1 : 1);
