import type { BrainMessage } from '../../../brains/brain.ts';
import type { Agent } from '../../agents/agent.ts';
import type { Stage } from '../../turns/stage.ts';
import type { Fact } from '../fact.ts';
import { ABOUT_FACTS, factForModel } from '../for-model.ts';
import type { Reader } from '../privacy/reader.ts';
import { Screen } from '../privacy/screen.ts';
import { holds } from '../standing.ts';
import { aboutUser } from './about-user.ts';
import { BUDGET_TOKENS, FACT_TOKENS, startWithin, tokensIn } from './budget.ts';
import { mayReadMemory } from './reader.ts';
import { type Asked, recallFor } from './recalled.ts';

const ABOUT_USER_TOKENS = 600;
/** More facts than this cannot all fit. */
const SMALL_MEMORY = 200;

const HEADING = `[Crewfold: from the team's memory, as it stands now. ${ABOUT_FACTS}]`;

export type Memory = Pick<Stage, 'team' | 'recall' | 'conceal'>;

export interface Briefing {
  /** One, or none if there is no fact to show. */
  messages: BrainMessage[];
  /** Each fact in it, as it was shown. */
  lines: string[];
  outside: boolean;
  warnings: string[];
}

/**
 * The facts that an agent is shown unasked: what is about the user, what the message recalls, and the rest if all of
 * it fits. It is made anew each time and stored nowhere. `shown` has the lines that the turn was given before.
 */
export async function briefingFor(
  memory: Memory,
  agent: Agent,
  asked: Asked & { reader: Reader; shown?: readonly string[] },
): Promise<Briefing> {
  const { team, conceal } = memory;
  const all = team.views.collection('facts');
  if (all.size === 0 || !mayReadMemory(agent))
    return { messages: [], lines: [], outside: false, warnings: [] };
  const { recalled, warnings } = await recallFor(memory, asked);
  const screen = new Screen(team, asked.reader);
  const chosen = new Map<string, { line: string; outside: boolean }>();
  let left = BUDGET_TOKENS - tokensIn(HEADING);

  /** Returns whether all of them fit. */
  const take = async (facts: Iterable<Fact>, isWanted: (fact: Fact) => boolean, keep = 0) => {
    for (const fact of facts) {
      if (chosen.has(fact.id) || !isWanted(fact) || screen.hides(fact.path)) continue;
      const line = await lineOf(fact, conceal);
      const cost = tokensIn(line) + 1;
      if (left - cost < keep) return false;
      left -= cost;
      chosen.set(fact.id, { line, outside: Boolean(fact.outside) });
    }
    return true;
  };
  const stands = (fact: Fact) => !fact.outside && holds(fact) && Boolean(fact.text || fact.title);
  await take(aboutUser(team), stands, left - ABOUT_USER_TOKENS);
  // One may have changed while a vector was waited for.
  await take(recalled, (fact) => JSON.stringify(all.get(fact.id)) === JSON.stringify(fact));
  const count = chosen.size;
  const isWhole = all.size <= SMALL_MEMORY && (await take(all.list(), stands));

  const news = [...chosen.values()]
    .slice(0, isWhole ? undefined : count)
    .filter(({ line }) => !asked.shown?.includes(line));
  const lines = news.map(({ line }) => line);
  return {
    messages: lines.length > 0 ? [{ role: 'user', text: await conceal([HEADING, ...lines].join('\n')) }] : [],
    lines,
    outside: news.some(({ outside }) => outside),
    warnings,
  };
}

async function lineOf(fact: Fact, conceal: Memory['conceal']): Promise<string> {
  // Before the cut, which could leave too little of a secret to know it by.
  const cut = async (text: string, tokens: number) =>
    startWithin(text, tokens) === text
      ? text
      : `${startWithin(await conceal(text), tokens)}… [more in its file]`;
  const [text, title] = [
    await cut(fact.text, FACT_TOKENS),
    fact.title && (await cut(fact.title, FACT_TOKENS / 4)),
  ];
  return factForModel({ ...fact, text, title });
}
