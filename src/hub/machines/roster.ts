import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { type LentBrain, same } from '../../brains/lenders.ts';
import type { Device } from '../../device/device.ts';
import { updateReplica } from '../../device/replicas.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Machine, PlacedWorkbench } from '../../team/machines/machines.ts';
import type { Scope, Watching } from '../../workbench/workbench.ts';

/** A paired device, for as long as its link lasts. */
export interface Connected {
  brains: LentBrain[];
  folders: string[];
  workbench(scope: Scope, watching: Watching): Promise<Omit<PlacedWorkbench, 'machine'>>;
  close(): void;
}

/** The host and its paired devices: what they are called, and which are online. */
export class Roster {
  private readonly links = new Map<string, Connected>();
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly device: Device,
    private readonly closed: AbortSignal,
  ) {
    const names = () => JSON.stringify(device.data.replicas.map(({ id, name }) => [id, name]));
    let known = names();
    const unsubscribe = device.subscribe(() => {
      const before = known;
      known = names();
      if (known !== before) this.tell();
    });
    closed.addEventListener('abort', unsubscribe);
  }

  /** Without its brains, which need no offer. */
  get host(): Machine {
    return { id: this.device.id, name: hostname(), host: true, online: true, brains: [], folders: [] };
  }

  /** The host first. */
  list(): Machine[] {
    const paired = this.device.data.replicas.map(({ id, name, offered }) => {
      const link = this.links.get(id);
      const { brains = [], folders = [] } = (link ? offerOf(link) : offered) ?? {};
      return { id, name, host: false, online: link !== undefined, brains, folders };
    });
    return [this.host, ...paired];
  }

  linkTo({ id }: Machine): Connected | undefined {
    return this.links.get(id);
  }

  /** The brains that are on offer now, each with the name that a list gives it. */
  lent(): { settings: LentBrain['settings']; lent: LentBrain }[] {
    return [...this.links].flatMap(([id, { brains }]) =>
      brains.map((lent) => ({
        settings: { ...lent.settings, name: `${lent.name}@${this.labelOf(id)}` },
        lent,
      })),
    );
  }

  /** `local` is always the host, and an id beats a name. A name that two have means neither. */
  called(typed: string): Machine | CrewfoldError {
    const all = this.list();
    const ways: ((machine: Machine) => boolean)[] = [
      ({ id, host }) => same(id, typed) || (host && same('local', typed)),
      ({ name }) => same(name, typed),
      ({ name }) => same(name.split('.')[0] ?? '', typed),
    ];
    const [found, ...others] = ways.map((way) => all.filter(way)).find(({ length }) => length > 0) ?? [];
    if (!found) {
      const message = `No machine is called "${typed}". \`crewfold machine list\` shows them.`;
      return new CrewfoldError('not-found', 'no-machine', message);
    }
    if (others.length === 0) return found;
    const ids = [found, ...others].map(({ id, host }) => (host ? 'local' : id)).join(' or ');
    const message = `Several machines are called "${typed}". Use ${ids}, or give one another name with \`crewfold devices rename\`.`;
    return new CrewfoldError('usage', 'ambiguous-machine', message);
  }

  /** Its name, or its id if the name does not lead back to it. */
  labelOf(id: string): string {
    if (id === this.device.id) return hostname();
    const name = this.device.data.replicas.find((each) => each.id === id)?.name ?? id;
    const found = this.called(name);
    return found instanceof CrewfoldError || found.id !== id ? id : name;
  }

  /** Also after each change to its offer. A device that dials again has lost its earlier link. */
  arrive(id: string, link: Connected): void {
    if (this.closed.aborted) return;
    if (this.links.get(id) !== link) this.links.get(id)?.close();
    this.links.set(id, link);
    this.tell();
    const { offered = { brains: [], folders: [] } } =
      this.device.data.replicas.find((it) => it.id === id) ?? {};
    try {
      if (!isDeepStrictEqual(offered, offerOf(link)))
        updateReplica(this.device, id, { offered: offerOf(link) });
    } catch {
      // It is only for show while the device is offline.
    }
  }

  leave(id: string, link: Connected): void {
    if (this.links.get(id) !== link) return;
    this.links.delete(id);
    this.tell();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  private tell(): void {
    if (!this.closed.aborted) for (const listener of [...this.listeners]) listener();
  }
}

const offerOf = ({ brains, folders }: Connected) => ({ brains: brains.map(({ name }) => name), folders });
