import { CrewfoldError } from '../../engine/errors.ts';
import { parentOf } from '../../engine/files/paths.ts';
import type { StateStore } from '../../engine/state/state-store.ts';
import { type CollectionView, hasFields } from '../../engine/views/collection-view.ts';
import { findAgent } from '../agents/definitions.ts';
import { isSameName } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import { readEvents } from './events.ts';
import { resultPath, type StatusFields, textIn } from './files.ts';
import { ORDERS, type Order } from './order.ts';
import { isUnderWay, type Status, type Task } from './task.ts';
import { byActivity, TaskIndex } from './task-index.ts';

export const RECENT = 20;

/** How the tasks that this host has under way stand, by id. Another device cannot know. */
export type UnderWay = ReadonlyMap<string, StatusFields> | undefined;

export const CUT_SHORT = {
  code: 'interrupted',
  message: 'The hub that had it went down, or is no longer the host.',
};

/** `none` is nobody, and an agent's id counts in any letter case. */
export function ownerNamed(team: Team, name: string): string | null {
  const id = findAgent(team, name)?.id;
  return name === 'none' ? null : id && isSameName(name, id) ? id : name;
}

function stateOf(task: Pick<Task, 'id' | 'state'>, underWay: UnderWay): Task['state'] {
  return underWay?.get(task.id)?.state ?? (underWay && isUnderWay(task) ? 'interrupted' : task.state);
}

/** Reads tasks, and writes nothing. */
export class Shelf {
  private indexed: TaskIndex | undefined;

  constructor(
    private readonly team: Team,
    private readonly state: StateStore,
    private readonly underWay: () => Promise<UnderWay>,
  ) {}

  get index(): TaskIndex {
    this.indexed ??= new TaskIndex(this.team);
    return this.indexed;
  }

  /** From the whole id, or from the start of that or of its last part. */
  idOf(ref: string): string {
    const fits = (id: string) => id.startsWith(ref) || id.slice(id.lastIndexOf('-') + 1).startsWith(ref);
    const isWhole = this.team.views.collection('tasks').get(ref) || this.index.problems.has(ref);
    const ids = isWhole ? [ref] : this.index.ids().filter((id) => ref !== '' && fits(id));
    const [id] = ids;
    if (ids.length > 1) {
      const message = `${ids.length} tasks fit "${ref}", such as ${ids.slice(-3).join(', ')}. Type more of the id.`;
      throw new CrewfoldError('conflict', 'ambiguous-task', message);
    }
    if (id) return id;
    throw new CrewfoldError('not-found', 'no-task', `There is no task "${ref}". See \`crewfold task list\`.`);
  }

  find(ref: string): Task {
    const id = this.idOf(ref);
    const task = this.team.views.collection('tasks').get(id);
    if (task) return task;
    throw new CrewfoldError('failed', 'unreadable-file', this.index.problems.get(id) ?? '');
  }

  async status(ref: string): Promise<Status> {
    const underWay = await this.underWay();
    return this.statusOf(this.find(ref), underWay);
  }

  /** The collection, in which nothing is said to run unless it does. */
  async view(): Promise<Pick<CollectionView<Task>, 'get' | 'list'>> {
    const underWay = await this.underWay();
    const view = this.team.views.collection('tasks');
    const standing = (task: Task): Task => ({ ...task, state: stateOf(task, underWay) });
    return {
      get: (id) => [view.get(id) ?? []].flat().map(standing)[0],
      list({ where = {}, ...page } = {}) {
        const isWanted = typeof where === 'function' ? where : (task: Task) => hasFields(task, where);
        return view.list({ ...page, where: (task) => isWanted(standing(task)) }).map(standing);
      },
    };
  }

  /** Of the latest round, or of the one that is named. Empty while there is none. */
  async result(id: string, round?: number): Promise<string> {
    const earlier = round && (await textIn(this.team, resultPath(id, round)));
    const isLatest = !round || round === (this.team.views.collection('tasks').get(id)?.round ?? 1);
    return (earlier || (isLatest && (await textIn(this.team, resultPath(id)))) || '').trimEnd();
  }

  /** Its working folder, which the file may have masked. */
  async dirOf({ id, dir }: Status): Promise<string | undefined> {
    return (await this.state.get<Order>(ORDERS + id))?.dir || dir;
  }

  log(id: string, limit: number) {
    return readEvents(this.team, this.state, id, limit || Number.POSITIVE_INFINITY);
  }

  /** Queued, running and pending ones, oldest first. */
  async open(owner?: string): Promise<Status[]> {
    const underWay = await this.underWay();
    const view = this.team.views.collection('tasks');
    const live = [...(underWay?.keys() ?? [])].flatMap((id) => view.get(id) ?? []);
    return this.shown([...this.index.open.values(), ...live], owner, underWay).filter(
      (status) => !status.call && (isUnderWay(status) || !status.acknowledged),
    );
  }

  async pending(owner?: string): Promise<Status[]> {
    return (await this.open(owner)).filter((status) => !isUnderWay(status));
  }

  /** Newest first: those under way and the latest others, or all. */
  async list({ owner, all }: { owner?: string | undefined; all?: boolean | undefined }): Promise<Status[]> {
    const underWay = await this.underWay();
    const view = this.team.views.collection('tasks');
    if (all) return this.shown(view.list(), owner, underWay).reverse();
    const recent = this.index.recent(owner === undefined ? owner : ownerNamed(this.team, owner), RECENT);
    const live = underWay
      ? [...underWay.keys()].flatMap((id) => view.get(id) ?? [])
      : [...this.index.open.values()].filter(isUnderWay);
    return this.shown([...recent, ...live], owner, underWay).reverse();
  }

  private shown(tasks: Task[], owner: string | undefined, underWay: UnderWay): Status[] {
    const wanted = owner === undefined ? owner : ownerNamed(this.team, owner);
    const its = tasks.filter((task) => wanted === undefined || (task.owner || null) === wanted);
    return [...new Map(its.map((task) => [task.id, task])).values()]
      .sort(byActivity)
      .map((task) => this.statusOf(task, underWay));
  }

  private statusOf({ path, ...task }: Task, underWay: UnderWay): Status {
    const state = stateOf(task, underWay);
    const { code: error_code, message: error } = CUT_SHORT;
    const isCutShort = state === 'interrupted' && task.state !== state;
    return {
      ...task,
      folder: parentOf(path),
      owner: task.owner || null,
      session: task.session ?? null,
      round: task.round ?? 1,
      exit_code: task.exit_code ?? null,
      acknowledged: task.acknowledged ?? false,
      problem: this.index.problems.get(task.id),
      ...(underWay?.get(task.id) as Partial<Status>),
      ...(isCutShort && { state, exit_code: 1, error, error_code, waiting: undefined }),
    };
  }
}
