import { ancestors } from '../git/ancestry.ts';
import { damaged, type ObjectId } from '../git/object.ts';
import type { Repository } from '../git/repository.ts';
import type { LogView } from '../log-view.ts';
import { asDifference, MAX_DIFFERENCES } from './differences.ts';
import { newObjects } from './new-objects.ts';
import { cutIntoPieces, type Piece, type Sent } from './pieces.ts';
import { Receiver, type Shipment } from './receiver.ts';

const ASK_AT_ONCE = { first: 16, most: 4096 };

/** Trades commits with another device's repository. It moves no branch. */
export class Exchange {
  constructor(
    private readonly repository: Repository,
    private readonly view: LogView,
  ) {}

  shipment(tip: ObjectId): Shipment {
    return { tip, shallow: [...this.repository.refs.shallow()] };
  }

  /** The same arguments give the same pieces. */
  send(tip: ObjectId, known: readonly ObjectId[]): AsyncGenerator<Piece> {
    return cutIntoPieces(this.objects(tip, this.commitsAmong(known)));
  }

  receive(shipment: Shipment, known: readonly ObjectId[]): Receiver {
    return new Receiver(this.repository, shipment, this.commitsAmong(known));
  }

  async firstOnBranch(commits: readonly ObjectId[]): Promise<ObjectId | undefined> {
    const log = await this.view.current();
    return commits.find((id) => log.get(id));
  }

  /** The nearest commit at or before `tip` that the other side has. `ask` is its `firstOnBranch`. */
  async lastShared(
    tip: ObjectId,
    ask: (commits: ObjectId[]) => Promise<ObjectId | undefined>,
  ): Promise<ObjectId | undefined> {
    let commits: ObjectId[] = [];
    let atOnce = ASK_AT_ONCE.first;
    const shared = async () => {
      const answer = await ask(commits);
      return commits.find((id) => id === answer);
    };
    for await (const id of ancestors(this.repository, [tip])) {
      if (commits.push(id) < atOnce) continue;
      const found = await shared();
      if (found) return found;
      [commits, atOnce] = [[], Math.min(atOnce * 4, ASK_AT_ONCE.most)];
    }
    return shared();
  }

  private commitsAmong(ids: readonly ObjectId[]): ObjectId[] {
    return ids.filter((id) => this.repository.objects.isCommit(id));
  }

  private async *objects(tip: ObjectId, known: readonly ObjectId[]): AsyncGenerator<Sent> {
    let tried = 0;
    for await (const { id, base } of newObjects(this.repository, known, tip)) {
      const object = this.repository.objects.find(id);
      if (!object) throw damaged(`object ${id} is missing`);
      yield (base && tried++ < MAX_DIFFERENCES && asDifference(this.repository.objects, object, base)) ||
        object;
    }
  }
}
