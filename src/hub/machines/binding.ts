import { HERE, type Lenders, partsOf } from '../../brains/lenders.ts';
import { isEmpty, offersFolder } from '../../device/offer.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Agent } from '../../team/agents/agent.ts';
import type { Machine } from '../../team/machines/machines.ts';
import type { Roster } from './roster.ts';

type Found = Machine | CrewfoldError;
const isMachine = (found: Found): found is Machine => !(found instanceof CrewfoldError);

/** Where one agent may think and work, as things stand. A name that means no machine never widens that. */
export class Binding {
  /** Unset for an agent that may use any machine. */
  private readonly own: Found[] | undefined;
  private readonly rule: string;

  constructor(
    private readonly roster: Roster,
    agent: Pick<Agent, 'id' | 'machines'> | undefined,
  ) {
    const names = agent?.machines?.map((name) => name.trim()) ?? [];
    this.own =
      names.length === 0 || names.includes('*') ? undefined : names.map((name) => roster.called(name));
    this.rule = `${agent?.id} runs only on ${names.join(', ')}.`;
  }

  /** Where what names no machine goes. */
  get home(): Found[] {
    return this.own ?? [this.roster.host];
  }

  find(name: string): Found {
    const found = this.roster.called(name);
    if (!isMachine(found) || !this.own || this.own.some((each) => isMachine(each) && each.id === found.id))
      return found;
    return new CrewfoldError('failed', 'wrong-machine', `${this.rule} Change \`machines\` in its file.`);
  }

  readonly lenders: Lenders = (name) =>
    this.named(name).map((found) => {
      if (!isMachine(found)) return found.message;
      return found.host
        ? HERE
        : { name: this.roster.labelOf(found.id), brains: this.roster.linkTo(found)?.brains };
    });

  whyAway(name: string | undefined, wanted: string[] = ['*']): string | undefined {
    const lack = name === undefined ? undefined : this.lackOf(this.find(name), 'work');
    if (lack || !this.own) return lack;
    const listed = wanted.flatMap((entry) => this.named(partsOf(entry).machine));
    // A list that names only other machines is a fault in the file, which the turn reports.
    const lacks = (listed.some(isMachine) ? listed : this.own).map((each) => this.lackOf(each, 'thought'));
    return lacks.every(Boolean) ? [this.rule, ...new Set(lacks)].join(' ') : undefined;
  }

  /** Of several, the first that offers the folder. Throws if none can take work now. */
  placeFor(name: string | undefined, folder: string): Machine {
    const named = this.named(name);
    const ready = named.filter(isMachine).filter((each) => !this.lackOf(each, 'work'));
    const machine =
      ready.find((each) => !folder || offersFolder(each, folder)) ??
      ready.find(({ host }) => host) ??
      ready[0];
    if (machine) return machine;
    if (name !== undefined && named[0] instanceof CrewfoldError) throw named[0];
    const lacks = named.map((each) => this.lackOf(each, 'work'));
    throw new CrewfoldError(
      'unavailable',
      'machine-offline',
      [...(name ? [] : [this.rule]), ...lacks].join(' '),
    );
  }

  private named(name: string | undefined): Found[] {
    return name === undefined ? this.home : [this.find(name)];
  }

  private lackOf(found: Found, need: 'thought' | 'work'): string | undefined {
    if (!isMachine(found)) return found.message;
    if (found.host) return undefined;
    const name = `The machine ${this.roster.labelOf(found.id)}`;
    if (!found.online)
      return `${name} is offline. It is online while \`crewfold serve\` runs there and on the host.`;
    if (isEmpty(found)) return `${name} offers nothing. Run \`crewfold machine offer\` there.`;
    if (need === 'thought' && found.brains.length === 0)
      return `${name} offers no brain. Run \`crewfold machine offer\` there.`;
    return undefined;
  }
}
