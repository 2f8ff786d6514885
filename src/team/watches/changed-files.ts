import type { Change, ChangeQueue, Follower } from '../../engine/changes/change.ts';
import type { Content } from '../../engine/files/content.ts';
import type { StateBatch, StateStore } from '../../engine/state/state-store.ts';
import { readItem } from '../../engine/views/read-item.ts';
import { HUB, type Letter } from '../conversations/letter.ts';
import type { Team } from '../team.ts';
import { matcherOf } from './globs.ts';
import { joined, stemsFrom, type Trail, trailAfter } from './trail.ts';
import { conditionOf, isUnwatched, kindOf, type Watch, watches } from './watch.ts';
import { wokenBy } from './woken.ts';

/** The changes that a watch has yet to tell of. */
export interface Burst {
  /** It holds for this condition alone. */
  condition: string;
  /** `was` is the hash before the first of them. */
  files: { path: string; was: string | undefined; by: string[] }[];
  /** There were more than are listed. */
  isCut: boolean;
  trail: Trail;
  first: number;
  last: number;
}

type Turns = { id: string; first: { letter: Letter } }[];

const MOST_FILES = 100;
/** The earlier text of so many files, up to this size, is kept for a diff. */
const DIFFED = { files: 10, bytes: 200_000 };

const [ALL, TERM, BURST] = ['watches/', 'watches/term', 'watches/burst/'];
const beforeKey = (id: string, at: number) => `watches/before/${id}/${at}`;

/**
 * Notes the changes that watches wait for, in the batch that stores each change. It follows every process that
 * opens the host's folder, since only the one that makes a change knows its author.
 */
export class ChangedFiles implements Follower {
  onChange = (): void => {};
  private readonly matchers = new Map<string, (path: string) => boolean>();
  private atOpening: Promise<Watch[]> | undefined;
  private hub: { team: Team; working: Turns } | undefined;

  private constructor(
    private readonly queue: ChangeQueue,
    private readonly state: StateStore,
    readonly bursts: Map<string, Burst>,
  ) {}

  /** Before the first scan. What watches saw in an earlier term is dropped: another host has gone on from there. */
  static async open(queue: ChangeQueue, state: StateStore, term: number): Promise<ChangedFiles> {
    if ((await state.get(TERM)) !== term) {
      const stale = (await state.entries(ALL)).map(([key]): [string, unknown] => [ALL + key, undefined]);
      await state.write(new Map([...stale, [TERM, term]]));
    }
    const opened = new ChangedFiles(queue, state, new Map(await state.entries<Burst>(BURST)));
    queue.addFollower(opened);
    return opened;
  }

  /** After the first scan. Until then only the watches known before it count, so a clone's files are no news. */
  attach(hub: { team: Team; working: Turns }): void {
    this.hub = hub;
  }

  async follow({ author, undoes, files }: Change, batch: StateBatch): Promise<void> {
    const candidates = files.filter(({ path, leftOut }) => !leftOut && !isUnwatched(path));
    if (candidates.length === 0 || undoes || author.name === HUB) return;
    const cause = this.hub?.working.find(({ id }) => id === author.turn)?.first.letter;
    const trail = cause ? trailAfter(cause) : {};
    for (const watch of await this.watches()) {
      const { id, enabled } = watch;
      if (!enabled || kindOf(watch) !== 'files' || stemsFrom(trail, id)) continue;
      const matches = this.matcher(watch);
      const matching = candidates.filter(({ path }) => path !== watch.path && matches(path));
      if (matching.length === 0 || (this.hub && wokenBy(this.hub.team, watch) === author.name)) continue;

      const [condition, earlier] = [conditionOf(watch), this.bursts.get(id)];
      const empty = { condition, files: [], isCut: false, trail: {}, first: Date.now(), last: 0 };
      const burst: Burst = earlier?.condition === condition ? structuredClone(earlier) : empty;
      Object.assign(burst, { trail: joined(burst.trail, trail), last: Date.now() });
      for (const { path, before } of matching) {
        const known = burst.files.find((file) => file.path === path);
        if (known) known.by = [...new Set([...known.by, author.name])];
        else if (burst.files.length === MOST_FILES) burst.isCut = true;
        else {
          const at = burst.files.push({ path, was: before?.hash, by: [author.name] }) - 1;
          if (before && at < DIFFED.files && before.bytes.length <= DIFFED.bytes)
            batch.put(beforeKey(id, at), { ...before });
        }
      }
      batch.put(BURST + id, burst);
      batch.onStored(() => {
        this.bursts.set(id, burst);
        this.onChange();
      });
    }
  }

  /** What the first files of the watch's burst held before it. */
  befores(id: string): Promise<(Content | undefined)[]> {
    return this.state.getMany(Array.from({ length: DIFFED.files }, (_, at) => beforeKey(id, at)));
  }

  drop(id: string, batch: StateBatch): void {
    batch.delete(BURST + id);
    for (let at = 0; at < DIFFED.files; at++) batch.delete(beforeKey(id, at));
    batch.onStored(() => this.bursts.delete(id));
  }

  private matcher({ files = [] }: Watch): (path: string) => boolean {
    const key = files.join('\n');
    const matcher = this.matchers.get(key) ?? matcherOf(files);
    this.matchers.set(key, matcher);
    return matcher;
  }

  private async watches(): Promise<Watch[]> {
    if (this.hub) return this.hub.team.views.collection('watches').list();
    this.atOpening ??= this.readWatches();
    return this.atOpening;
  }

  private async readWatches(): Promise<Watch[]> {
    const paths = [...this.queue.files.keys()].filter((path) => watches.matches(path));
    const contents = await this.queue.contents(paths);
    return paths.flatMap((path, at) => {
      const content = contents[at];
      return (content && (readItem(watches, path, content.bytes).item as Watch | undefined)) ?? [];
    });
  }
}
