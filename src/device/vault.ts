import { randomBytes } from 'node:crypto';
import { CrewfoldError } from '../engine/errors.ts';
import { type Entry, readVault, type VaultData, writeVault } from './vault-file.ts';

/** A value on its way from a replica to its host. */
export type Deposit = Pick<Entry, 'id' | 'name' | 'value' | 'kind' | 'created' | 'owed'>;

/** A deposit whose name the host has for another value. */
export interface Clash {
  id: string;
  name: string;
  keptAs: string;
}

/** Random, so that it tells nothing about a value, and devices that cannot ask each other do not collide. */
const randomId = (): string => randomBytes(6).toString('hex');

const isCalled = (entry: Entry, name: string) => entry.name === name || entry.formerNames.includes(name);

/** This device's secrets. A change is on disk when its method returns; if that throws, nothing has changed. */
export class Vault {
  private loaded: VaultData | undefined;

  /** On a replica, what is put in is owed to the host. */
  constructor(
    private readonly folder: string,
    private readonly isReplica: boolean,
  ) {}

  get entries(): readonly Entry[] {
    return this.data.entries;
  }

  /** The ids of the values that were replaced or removed here, oldest first. */
  get gone(): readonly string[] {
    return this.data.gone;
  }

  find(name: string): Entry | undefined {
    return this.entries.find((entry) => isCalled(entry, name));
  }

  require(name: string): Entry {
    const entry = this.find(name);
    if (entry) return entry;
    const elsewhere = this.isReplica
      ? " A replica has only what was typed on it, and cannot read the host's."
      : '';
    const message = `This device's vault has no "${name}". See \`crewfold vault list\`.${elsewhere}`;
    throw new CrewfoldError('not-found', 'no-secret', message);
  }

  /** The name of each value: the one that it has, or a new one. */
  keep(found: { value: string; kind: string }[]): string[] {
    const known = new Map(this.entries.toReversed().map((entry) => [entry.value, entry]));
    const added: Entry[] = [];
    const names = found.map(({ value, kind }) => {
      const entry = known.get(value) ?? this.newEntry(`${kind}-${randomId()}`, value, kind, 'add');
      if (!known.has(value)) added.push(entry);
      known.set(value, entry);
      return entry.name;
    });
    if (added.length > 0) this.save([...this.entries, ...added]);
    return names;
  }

  set(name: string, value: string): Entry {
    const old = this.find(name);
    const entry = inPlaceOf(old, this.newEntry(name, value, 'secret', 'replace'));
    this.save([...this.entries.filter((other) => other !== old), entry]);
    return entry;
  }

  /** The old name goes on working, since files and history have it. */
  rename(name: string, to: string): Entry {
    const old = this.require(name);
    if ((this.find(to) ?? old) !== old)
      throw new CrewfoldError(
        'conflict',
        'name-taken',
        `The vault already has "${to}". Remove that one first.`,
      );
    const entry = { ...renamed(old, to), owed: this.isReplica ? (old.owed ?? 'add') : undefined };
    this.save(this.entries.map((other) => (other === old ? entry : other)));
    return entry;
  }

  remove(name: string): Entry {
    const old = this.require(name);
    this.save(this.entries.filter((other) => other !== old));
    return old;
  }

  /**
   * Takes each deposit once, however often it comes. One that was set by name replaces a value only if its sender
   * had that value and gave it up, as `givenUp` says.
   */
  receive(deposits: Deposit[], from: string, givenUp: readonly string[] = []): Clash[] {
    const clashes: Clash[] = [];
    let entries = this.entries;
    for (const { owed, ...deposit } of deposits.filter(({ id }) => !this.data.gone.includes(id))) {
      const same = entries.find(({ id }) => id === deposit.id);
      const namesake = entries.find((entry) => isCalled(entry, deposit.name));
      const entry: Entry = { ...deposit, formerNames: [], from };
      if (same) entries = entries.map((it) => (it === same && !namesake ? renamed(it, deposit.name) : it));
      else if (!namesake) entries = [...entries, entry];
      else if (owed === 'replace' && (givenUp.includes(namesake.id) || namesake.value === entry.value))
        entries = entries.map((it) => (it === namesake ? inPlaceOf(it, entry) : it));
      else {
        const keptAs = `${deposit.name.slice(0, 50)}-${deposit.id}`;
        entries = [...entries, { ...entry, name: keptAs }];
        if (namesake.value !== entry.value) clashes.push({ id: entry.id, name: entry.name, keptAs });
      }
    }
    this.save(entries);
    return clashes;
  }

  /** Says of these very entries whether the host has yet to get them. One that has changed since is left alone. */
  mark(entries: readonly Entry[], isOwed: boolean): void {
    const marked = new Set(entries);
    const owed = (entry: Entry) => (isOwed ? (entry.owed ?? 'add') : undefined);
    if (marked.size > 0)
      this.save(this.entries.map((it) => (marked.has(it) ? { ...it, owed: owed(it) } : it)));
  }

  private get data(): VaultData {
    this.loaded ??= readVault(this.folder);
    return this.loaded;
  }

  private newEntry(name: string, value: string, kind: string, owed: Entry['owed']): Entry {
    const created = new Date().toISOString();
    return {
      id: randomId(),
      name,
      formerNames: [],
      value,
      kind,
      created,
      owed: this.isReplica ? owed : undefined,
    };
  }

  private save(entries: readonly Entry[]): void {
    const kept = new Set(entries.map(({ id }) => id));
    const gone = [...this.data.gone, ...this.entries.flatMap(({ id }) => (kept.has(id) ? [] : [id]))];
    const data = { ...this.data, entries: [...entries], gone };
    writeVault(this.folder, data);
    this.loaded = data;
  }
}

const renamed = (entry: Entry, name: string): Entry => ({
  ...entry,
  name,
  formerNames: [...entry.formerNames, entry.name].filter((former) => former !== name),
});

const inPlaceOf = (old: Entry | undefined, entry: Entry): Entry =>
  old ? { ...entry, formerNames: renamed(old, entry.name).formerNames } : entry;
