import { utimesSync } from 'node:fs';
import { compress } from './compress.ts';
import { allFinished, type Scratch, statOf } from './durable.ts';
import { type GitObject, headerOf, idOf, type ObjectId } from './object.ts';
import type { ObjectStore } from './object-store.ts';
import { PackWriter } from './pack-writer.ts';
import type { Tree, TreeSource } from './tree.ts';

const MAX_LOOSE_OBJECTS = 100;
const MAX_HELD_BYTES = 16 * 1024 * 1024;

/** The new objects of one or more commits: loose files if they are few, and otherwise one pack. */
export class ObjectWriter implements TreeSource {
  private readonly held = new Map<ObjectId, GitObject>();
  private readonly trees = new Map<ObjectId, Tree>();
  private heldBytes = 0;
  private pack: PackWriter | undefined;

  constructor(
    private readonly store: ObjectStore,
    private readonly scratch: Scratch,
  ) {}

  tree(id: ObjectId): Tree {
    return this.trees.get(id) ?? this.store.tree(id);
  }

  async addTree(tree: Tree): Promise<ObjectId> {
    const id = await this.add({ type: 'tree', body: tree.body });
    this.trees.set(id, tree);
    return id;
  }

  async add(object: GitObject): Promise<ObjectId> {
    const id = idOf(object);
    this.held.set(id, object);
    this.heldBytes += object.body.length;
    if (this.pack || this.held.size > MAX_LOOSE_OBJECTS || this.heldBytes > MAX_HELD_BYTES) {
      this.pack ??= await PackWriter.open(this.scratch);
      for (const [heldId, held] of this.held) await this.pack.add(heldId, held);
      this.held.clear();
    }
    return id;
  }

  /** Every object is on disk when this resolves. */
  async finish(): Promise<void> {
    await this.pack?.finish(this.store.packFolder);
    this.pack = undefined;
    await allFinished([...this.held].map(([id, object]) => this.writeLoose(id, object)));
    for (const [id, tree] of this.trees) this.store.remember(id, tree);
  }

  /** Removes a pack that was not finished. */
  async discard(): Promise<void> {
    await this.pack?.discard();
  }

  private async writeLoose(id: ObjectId, object: GitObject): Promise<void> {
    const path = this.store.loosePath(id);
    if (freshen(path)) return;
    const data = await compress(object.type, Buffer.concat([headerOf(object), object.body]));
    await this.scratch.replace(path, data, 0o444);
  }
}

/** Git prunes unreachable objects by age, so one that is used again must look new. */
function freshen(path: string): boolean {
  if (!statOf(path)?.size) return false;
  try {
    utimesSync(path, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}
