import { CrewfoldError } from '../../errors.ts';
import type { Content } from '../../files/content.ts';
import type { StateStore } from '../../state/state-store.ts';
import type { Branch } from '../branch.ts';
import { leadsTo } from '../git/ancestry.ts';
import { lockedOut } from '../git/locks.ts';
import type { ObjectId } from '../git/object.ts';
import { DEFAULT_BRANCH, type Repository } from '../git/repository.ts';
import { differences, entryAt } from '../git/tree-paths.ts';
import type { Exchange } from './exchange.ts';
import type { Piece } from './pieces.ts';
import type { Shipment } from './receiver.ts';

/** Where the host's branch stands. */
export interface HostTip extends Shipment {
  readonly branch: string;
}

/** The last whole commit of a fetch that has not ended, from which the next one goes on. */
const FETCHING = 'refs/crewfold/fetching';
const KEPT = 'refs/crewfold/kept/';
/** Commits whose files the index may still list, while it has not followed the branch. */
const INDEXED_KEY = 'history/mirror-indexed';
const GIT_WAIT_MS = 2000;
const PLAIN_BRANCH = /^[\p{L}\p{N}_-]+([./][\p{L}\p{N}_-]+)*(?<!\.lock)$/u;

const remoteRef = (branch: string) =>
  `refs/remotes/host/${PLAIN_BRANCH.test(branch) ? branch : DEFAULT_BRANCH}`;

/** A replica's copy of its host's history. It never touches a working file. Call one method at a time. */
export class Mirror {
  constructor(
    private readonly repository: Repository,
    private readonly branch: Branch,
    private readonly exchange: Exchange,
    private readonly state: StateStore,
  ) {}

  /** The host's tip as it was last fetched. */
  fetched(branch: string): ObjectId | undefined {
    return this.repository.refs.lookUp(remoteRef(branch));
  }

  /** `shared` is a commit of this branch that the host is known to have. */
  async fetch(
    host: HostTip,
    shared: ObjectId | undefined,
    piecesAfter: (known: ObjectId[]) => AsyncIterable<Piece>,
  ): Promise<void> {
    const { refs } = this.repository;
    if (!refs.head()) {
      const message = "The folder's git repository is gone. Restart Crewfold, and it is fetched again.";
      throw new CrewfoldError('failed', 'repository-damaged', message);
    }
    if (this.fetched(host.branch) === host.tip) return;
    const known = [this.fetched(host.branch), refs.lookUp(FETCHING), shared].flatMap((id) => id ?? []);
    const receiver = this.exchange.receive(host, known);
    for await (const piece of piecesAfter(known)) {
      const reached = await receiver.take(piece);
      if (reached) await refs.point(piece.last ? remoteRef(host.branch) : FETCHING, reached);
    }
    refs.drop(FETCHING);
    this.repository.tidy();
  }

  /** Moves the branch and the index to a fetched commit, unless the user's git is in the way. */
  async moveTo(tip: ObjectId): Promise<boolean> {
    const { repository, branch, state } = this;
    const { refs, locks, objects, indexPath } = repository;
    const unfinished = (await state.get<(ObjectId | undefined)[]>(INDEXED_KEY)) ?? [];
    const from = branch.tip();
    if (from === tip && unfinished.length === 0) return true;
    if (from && !(await leadsTo(repository, from, tip))) await refs.point(KEPT + from.slice(0, 12), from);

    // A `git commit` between the two moves would revert the host's work, so the index is locked across both.
    if (!(await locks.take(indexPath, GIT_WAIT_MS))) throw lockedOut(indexPath);
    try {
      const indexed = [...new Set([...unfinished, from])].filter((id) => !id || objects.has(id));
      await state.write(new Map([[INDEXED_KEY, indexed]]));
      if (branch.pauseReason() || !branch.name) return false;
      if (!(await refs.advance(branch.name, from, tip, 'mirror: follow the host'))) return false;
      const tree = objects.treeOf(tip);
      const changed = indexed.flatMap((id) => [...differences(objects, objects.treeOf(id), tree)]);
      await repository.updateIndex(
        tree,
        changed.map(({ path }) => path),
      );
    } finally {
      locks.release(indexPath);
    }
    await state.write(new Map([[INDEXED_KEY, undefined]]));
    return true;
  }

  fileIn(commit: ObjectId, path: string): Content | undefined {
    const { objects } = this.repository;
    return this.repository.contentOf(entryAt(objects, objects.treeOf(commit), path));
  }
}
