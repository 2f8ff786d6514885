import type { Team } from '../../team.ts';
import { rank } from '../recall/rank.ts';
import { type Exchange, messagesOf } from './exchanges.ts';
import { mayRestate } from './likeness.ts';
import type { Gone } from './past.ts';
import type { Step } from './plan.ts';

const privateFacts = (team: Team) =>
  team.views.collection('facts').list({ where: (fact) => fact.private !== undefined });

/** No model is shown a turn that had to do with a private fact, or with one that is gone. */
export function mayBeMined(team: Team, gone: Gone[]): (exchange: Exchange) => boolean {
  const closed = new Set([
    ...gone.flatMap(({ turns }) => turns),
    ...privateFacts(team).flatMap(({ turn }) => turn ?? []),
  ]);
  return (exchange) =>
    !exchange.isMarked && !messagesOf(exchange).some(({ turn }) => turn && closed.has(turn));
}

/** Drops what restates a fact that the model could not be shown. It is not told, which would give that fact away. */
export function withoutRestatements(team: Team, gone: Gone[], steps: Step[]): Step[] {
  const kept = privateFacts(team);
  return steps.filter((step) => {
    if (step.kind !== 'pick') return true;
    const { text, from } = step;
    const unseen = from.desk.isPrivate
      ? rank(team, { text, reader: { agent: undefined }, limit: 5 }).map(({ fact }) => fact)
      : kept;
    const goneSince = gone.filter(({ at }) => at > Date.parse(from.asked.at));
    return ![...unseen, ...goneSince].some((other) => mayRestate(text, other.text));
  });
}
