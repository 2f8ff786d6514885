import { CrewfoldError, codeOf, messageOf } from '../../../engine/errors.ts';
import { findAgent } from '../../agents/definitions.ts';
import { mainBot } from '../../bots/roster.ts';
import { type Stage, whyAway } from '../../turns/stage.ts';
import type { Fact } from '../fact.ts';
import { maySee } from '../privacy/reader.ts';
import { USER_ONLY } from '../private-field.ts';
import { ask, type Tokens } from './ask.ts';
import { batchesOf } from './batches.ts';
import type { Desk, Exchange } from './exchanges.ts';
import type { Plan } from './plan.ts';

/** For each desk, in one tidying. */
const MOST_FACTS = 200;
const MOST_EXCHANGES = 100;

export interface Pending {
  changed: Fact[];
  exchanges: Exchange[];
}

export interface Session {
  stage: Stage;
  plan: Plan;
  signal: AbortSignal;
  mayShow(fact: Fact): boolean;
  mayMine(exchange: Exchange): boolean;
  /** By agent. It is filled as the brains answer, so a failure keeps it. */
  spent: Map<string, Tokens>;
}

function byDesk({ changed, exchanges }: Pending) {
  const desks = new Map<string, Pending & { desk: Desk }>();
  const at = (desk: Desk) => {
    const key = `${Boolean(desk.isPrivate)} ${desk.agent?.toLowerCase() ?? ''}`;
    return desks.get(key) ?? desks.set(key, { desk, changed: [], exchanges: [] }).get(key);
  };
  for (const fact of changed)
    at({ agent: fact.private, isPrivate: fact.private !== undefined })?.changed.push(fact);
  for (const exchange of exchanges) at(exchange.desk)?.exchanges.push(exchange);
  return desks.values();
}

/** Fills the plan, and returns what was dealt with. A desk that has no brain now keeps its work for later. */
export async function consult(session: Session, pending: Pending): Promise<Pending & { warnings: string[] }> {
  const done: Pending = { changed: [], exchanges: [] };
  const warnings = new Set<string>();
  for (const { desk, ...all } of byDesk(pending)) {
    const changed = all.changed.slice(0, MOST_FACTS);
    const exchanges = all.exchanges.slice(0, MOST_EXCHANGES);
    const planned = session.plan.steps.length;
    try {
      await consultDesk(session, desk, { changed, exchanges: exchanges.filter(session.mayMine) });
      done.changed.push(...changed);
      done.exchanges.push(...exchanges);
    } catch (error) {
      if (codeOf(error) !== 'no-brain') throw error;
      session.plan.keepOnly(planned);
      warnings.add(await session.stage.conceal(messageOf(error)));
    }
  }
  return { ...done, warnings: [...warnings] };
}

async function consultDesk({ stage, plan, signal, mayShow, spent }: Session, desk: Desk, work: Pending) {
  if (desk.isPrivate && desk.agent === USER_ONLY) return;
  const belongs = (fact: Fact) =>
    desk.isPrivate
      ? fact.private !== undefined && maySee({ agent: desk.agent }, fact)
      : fact.private === undefined;
  for (const batch of await batchesOf(stage, desk, work, (fact) => belongs(fact) && mayShow(fact))) {
    const agent = thinkerAt(stage, desk);
    const { inputTokens, outputTokens } = await ask(stage, agent, batch, plan, signal);
    const before = spent.get(agent.id);
    spent.set(agent.id, {
      inputTokens: inputTokens + (before?.inputTokens ?? 0),
      outputTokens: outputTokens + (before?.outputTokens ?? 0),
    });
  }
}

function thinkerAt(stage: Stage, { agent: id = mainBot(stage.team) }: Desk) {
  const found = id === undefined ? undefined : findAgent(stage.team, id);
  // An agent chooses its own name, so a name must not bring it another's facts.
  const agent = found?.id.toLowerCase() === id?.toLowerCase() ? found : undefined;
  const away = agent && whyAway(stage, agent.id);
  if (agent && !away) return agent;
  const lack =
    id === undefined ? 'The team has no main bot.' : `There is no agent "${id}" for its private facts.`;
  throw new CrewfoldError('unavailable', 'no-brain', away ?? lack);
}
