import { codeOf } from '../../errors.ts';
import { type GitObject, idOf, type ObjectId } from '../git/object.ts';
import { ObjectWriter } from '../git/object-writer.ts';
import type { Repository } from '../git/repository.ts';
import { fromDifference, MAX_DIFFERENCES } from './differences.ts';
import { newObjects } from './new-objects.ts';
import { badTransfer, type Piece, PieceReader } from './pieces.ts';

const PIECES_PER_FLUSH = 16;

/** What the sender says about a stream before it starts. */
export interface Shipment {
  readonly tip: ObjectId;
  /** Commits whose parents the sender does not have. */
  readonly shallow: ObjectId[];
}

/** Stores one stream. An object's id is worked out from its bytes, so a changed one counts as missing. */
export class Receiver {
  private readonly reader = new PieceReader();
  private unflushed: GitObject[] = [];
  private pieces = 0;
  private differences = 0;

  constructor(
    private readonly repository: Repository,
    private readonly shipment: Shipment,
    /** Commits whose whole history is here. */
    private readonly known: ObjectId[],
  ) {}

  /** Now and then returns a commit whose whole history is on disk; after the last piece, the tip. */
  async take(piece: Piece): Promise<ObjectId | undefined> {
    for (const { type, body } of this.reader.read(piece)) {
      if (type === 'difference' && ++this.differences > MAX_DIFFERENCES)
        throw badTransfer('it has too many differences');
      this.unflushed.push(
        type === 'difference' ? fromDifference(this.repository.objects, body) : { type, body },
      );
    }
    if (++this.pieces % PIECES_PER_FLUSH !== 0 && !piece.last) return undefined;
    const newest = this.unflushed.findLast(({ type }) => type === 'commit');
    await this.flush();
    const reached = piece.last ? this.shipment.tip : newest && idOf(newest);
    if (reached) await this.verify(reached);
    return reached;
  }

  private async flush(): Promise<void> {
    const { objects, scratch, refs } = this.repository;
    const writer = new ObjectWriter(objects, scratch);
    try {
      for (const object of this.unflushed) await writer.add(object);
      await writer.finish();
      this.unflushed = [];
    } finally {
      await writer.discard();
    }
    const lacksParent = (id: ObjectId) => objects.commit(id).parents.some((parent) => !objects.has(parent));
    await refs.addShallow(this.shipment.shallow.filter((id) => objects.isCommit(id) && lacksParent(id)));
  }

  private async verify(commit: ObjectId): Promise<void> {
    try {
      for await (const { id } of newObjects(this.repository, this.known, commit)) {
        if (!this.repository.objects.has(id)) throw badTransfer(`object ${id} is missing`);
      }
    } catch (error) {
      throw codeOf(error) === 'repository-damaged'
        ? badTransfer('a commit or a tree is missing or unreadable')
        : error;
    }
    this.known.push(commit);
  }
}
