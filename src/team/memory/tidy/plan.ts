import type { Fact } from '../fact.ts';
import { startOf } from '../standing.ts';
import { wordingOf } from '../wording.ts';
import type { Exchange } from './exchanges.ts';
import type { Ledger } from './ledger.ts';
import type { Past } from './past.ts';

/** `old` gives way to `by`. */
export interface Move {
  kind: 'merge' | 'retire';
  old: Fact;
  by: Fact;
}

export interface Pick {
  kind: 'pick';
  text: string;
  group: string | undefined;
  from: Exchange;
  outside: boolean;
  /** The user said it. */
  isConfirmed: boolean;
  replaces: Fact | undefined;
}

export type Step = Move | Pick;

const oldIn = (step: Step): Fact | undefined => (step.kind === 'pick' ? step.replaces : step.old);

/** What a tidying means to do. Every step has passed the rules here, whoever proposed it. */
export class Plan {
  readonly steps: Step[] = [];
  private readonly lost = new Set<string | undefined>();

  constructor(
    private readonly ledger: Ledger,
    readonly past: Past,
  ) {}

  hasLost({ id }: Fact): boolean {
    return this.lost.has(id);
  }

  /** Returns why not, if it may not be done. */
  add(step: Step): string | undefined {
    const objection = step.kind === 'pick' ? this.objectionToPick(step) : this.objectionTo(step);
    if (objection) return objection;
    this.steps.push(step);
    this.lost.add(oldIn(step)?.id);
    return undefined;
  }

  /** Takes back all but the first `count` steps. */
  keepOnly(count: number): void {
    for (const step of this.steps.splice(count)) this.lost.delete(oldIn(step)?.id);
  }

  /** Facts with the same words, of which at least one is new. The user's survives, or else the oldest. */
  mergeExactDuplicates(facts: Fact[]): void {
    const alike = new Map<string, Fact[]>();
    for (const fact of facts.filter(({ text }) => text)) {
      const key = JSON.stringify([
        wordingOf(fact.text),
        fact.private?.toLowerCase(),
        !fact.outside,
        fact.since,
      ]);
      if (!alike.get(key)?.push(fact)) alike.set(key, [fact]);
    }
    const order = (fact: Fact) => `${this.past.isUsers(fact) ? 0 : 1}${startOf(fact) ?? ''}`;
    for (const group of alike.values()) {
      if (group.length === 1 || group.every((fact) => this.ledger.hasSeen(fact))) continue;
      const survivors: Fact[] = [];
      for (const old of group.sort((a, b) => order(a).localeCompare(order(b)))) {
        const by = survivors.find((it) => hasSameSubject(old, it));
        if (!by || this.add({ kind: 'merge', old, by })) survivors.push(old);
      }
    }
  }

  private objectionTo({ kind, old, by }: Move): string | undefined {
    const { past } = this;
    if (old.id === by.id) return 'It cannot give way to itself.';
    const lost = [old, by].find((fact) => this.hasLost(fact));
    if (lost) return `${lost.id} has already given way to another fact.`;
    if (this.ledger.hasTied(old, by)) return 'The user wants to keep both.';
    if (by.outside && !old.outside) return 'A report from outside cannot take the place of what is known.';
    if (kind === 'merge') {
      if (old.outside && !by.outside) return 'A report from outside is merged only with another.';
      if (old.until !== by.until) return 'They hold until different days.';
      return past.isUsers(old) && !past.isUsers(by) ? `The user wrote ${old.id}, so keep that.` : undefined;
    }
    const isEarlier = (startOf(by) ?? '9') < (startOf(old) ?? '') && past.editedAt(by) <= past.changedAt(old);
    if (isEarlier || past.editedAt(old) > past.changedAt(by)) return `${old.id} is the newer one.`;
    return undefined;
  }

  private objectionToPick({ replaces: old, outside, isConfirmed, from }: Pick): string | undefined {
    if (!old) return undefined;
    const retry = 'Leave out `replaces`.';
    if (this.hasLost(old)) return `${old.id} has already given way to another fact. ${retry}`;
    if (!isConfirmed || (outside && !old.outside))
      return `Only the user's own words replace a fact. ${retry}`;
    return this.past.changedAt(old) > Date.parse(from.asked.at) ? `${old.id} is the newer one.` : undefined;
  }
}

/** "Likes tea" under two names is two facts. */
const hasSameSubject = (one: Fact, other: Fact): boolean =>
  (['title', 'about'] as const).every(
    (key) => !one[key] || !other[key] || wordingOf(String(one[key])) === wordingOf(String(other[key])),
  );
