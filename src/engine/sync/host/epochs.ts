import type { StateBatch, StateStore } from '../../state/state-store.ts';
import type { Doubt } from '../protocol.ts';

const KEY = 'host/epochs';
const REMEMBERED = 1000;

interface Epoch {
  id: string;
  /** Its last revision, once it is over. */
  end?: number;
  /** The host gave it up in order to get deleted files back. */
  abandoned?: boolean;
}

/**
 * Each run of the host is an epoch that continues the ones before it. A replica that knows of another epoch, or
 * of more than one had, has met a host whose state was lost or put back from a backup. Its ids and revisions
 * then mean nothing here.
 */
export class Epochs {
  private current: string | undefined;

  private constructor(
    private readonly state: StateStore,
    private known: Epoch[],
  ) {}

  static async open(state: StateStore, rev: number): Promise<Epochs> {
    const stored = (await state.get<Epoch[]>(KEY)) ?? [];
    const ended = stored.map((epoch) => ({ end: rev, ...epoch }));
    if (stored.some(({ end }) => end === undefined)) await state.write(new Map([[KEY, ended]]));
    return new Epochs(state, ended);
  }

  /** Begun when the first replica connects, and on disk before it hears of it. */
  async enter(): Promise<string> {
    if (this.current) return this.current;
    const id = crypto.randomUUID();
    const known = [...this.known.slice(-REMEMBERED), { id }];
    await this.state.write(new Map([[KEY, known]]));
    [this.known, this.current] = [known, id];
    return id;
  }

  /** `undefined` if the replica can go on from where it is. */
  afresh(id: string | undefined, latest: number): Doubt | undefined {
    const epoch = this.known.find((known) => known.id === id);
    if (epoch?.abandoned) return 'keep';
    return epoch && latest <= (epoch.end ?? Infinity) ? undefined : 'drop';
  }

  abandon(batch: StateBatch): void {
    const known = this.known.map(({ id }) => ({ id, end: 0, abandoned: true }));
    batch.put(KEY, known);
    batch.onStored(() => {
      [this.known, this.current] = [known, undefined];
    });
  }
}
