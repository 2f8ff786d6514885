import { z } from 'zod';
import { CrewfoldError } from '../engine/errors.ts';
import { contentOf } from '../engine/files/content.ts';

/** Something that only this device's user can allow. */
export const Need = z.object({
  kind: z.enum(['command', 'folder', 'address']),
  what: z.string().describe('The command, the path or the URL, in full.'),
  terms: z.string().optional().describe('Where and with what rights. A yes holds for these alone.'),
  by: z.string().describe('What asks, such as `watches/build` or `tasks/<id>`.'),
  why: z.string().optional(),
});
export type Need = z.infer<typeof Need>;

export const Approval = Need.extend({
  id: z.string(),
  state: z.enum(['waiting', 'granted', 'refused']),
  once: z.boolean().optional().describe('The answer holds for one use.'),
});
export type Approval = z.infer<typeof Approval>;

interface Store {
  read(): readonly Approval[];
  write(approvals: Approval[]): void;
}

const MOST_WAITING = 200;

const idOf = ({ kind, what, terms }: Need) =>
  contentOf(JSON.stringify([kind, what, terms])).hash.slice(0, 12);

/** What this device's user has allowed. It lives in device state, so no file in the folder can say yes. */
export class Approvals {
  private readonly single = new Map<string, Approval>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly store: Store) {}

  list(): Approval[] {
    return [...this.store.read(), ...this.single.values()];
  }

  /** The standing answer. A need that is new is put before the user. */
  check(need: Need): Approval {
    const id = idOf(need);
    return this.store.read().find((it) => it.id === id) ?? this.put({ ...need, id, state: 'waiting' });
  }

  /** For what the user has just typed on this device. */
  grant(need: Need): Approval {
    const known = this.store.read().find(({ id, state }) => id === idOf(need) && state === 'granted');
    return known ?? this.put({ ...need, id: idOf(need), state: 'granted' });
  }

  /** Waits for the answer, which stands unless `once` is set. Rejects with the reason of an abort. */
  async ask(need: Need, signal: AbortSignal, { once = false } = {}): Promise<boolean> {
    signal.throwIfAborted();
    const { id } = once
      ? this.put({ ...need, id: crypto.randomUUID().slice(-12), state: 'waiting', once })
      : this.check(need);
    const stateNow = () => this.list().find((it) => it.id === id)?.state;
    let look = () => {};
    try {
      await new Promise<void>((resolve) => {
        look = () => void ((signal.aborted || stateNow() !== 'waiting') && resolve());
        this.listeners.add(look);
        signal.addEventListener('abort', look);
        look();
      });
      signal.throwIfAborted();
      return stateNow() === 'granted';
    } finally {
      this.listeners.delete(look);
      signal.removeEventListener('abort', look);
      if (once) this.forget(id);
    }
  }

  answer(approval: Approval, yes: boolean): Approval {
    return this.put({ ...approval, state: yes ? 'granted' : 'refused' });
  }

  forget(id: string): void {
    if (!this.single.delete(id)) this.store.write(this.store.read().filter((it) => it.id !== id));
    this.tell();
  }

  /** Calls back after each change. Returns a way to stop. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  private put(approval: Approval): Approval {
    const isWaiting = ({ state }: Approval) => state === 'waiting';
    if (isWaiting(approval) && this.list().filter(isWaiting).length >= MOST_WAITING) {
      const message = `${MOST_WAITING} requests wait for a yes already. See \`crewfold approve\`.`;
      throw new CrewfoldError('failed', 'too-many-requests', message);
    }
    if (approval.once) this.single.set(approval.id, approval);
    else this.store.write([...this.store.read().filter(({ id }) => id !== approval.id), approval]);
    this.tell();
    return approval;
  }

  private tell(): void {
    for (const listener of [...this.listeners]) listener();
  }
}
