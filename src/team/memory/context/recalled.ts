import type { Stage } from '../../turns/stage.ts';
import type { Fact } from '../fact.ts';
import type { Reader } from '../privacy/reader.ts';
import type { Hit } from '../recall/rank.ts';
import { startWithin } from './budget.ts';

const HITS = 12;
const HITS_FOR_EARLIER = 6;
const EARLIER_MESSAGES = 3;
/** Such as "and on Friday?", which means little by itself. */
const SHORT_TOKENS = 16;
const END_CHARACTERS = 1000;
/** Of the best score. An outside fact needs more, since the turn then counts as having read outside content. */
const LEAST_SHARE = { own: 0.2, outside: 0.5 };

export interface Asked {
  text: string;
  /** The messages before it, oldest first. */
  earlier: readonly { text: string }[];
}

/** The question in a long message stands at its start or its end. */
const endsOf = (text: string) =>
  text.length > 2 * END_CHARACTERS
    ? `${text.slice(0, END_CHARACTERS)}\n${text.slice(-END_CHARACTERS)}`.toWellFormed()
    : text;

const strong = (hits: Hit[]): Fact[] =>
  hits.flatMap(({ fact, score }) =>
    score >= (hits[0]?.score ?? 0) * LEAST_SHARE[fact.outside ? 'outside' : 'own'] ? fact : [],
  );

/** Best first: what the message itself recalls, and then what those before a short one do. */
export async function recallFor(
  { recall, conceal }: Pick<Stage, 'recall' | 'conceal'>,
  { text, earlier, reader }: Asked & { reader: Reader },
) {
  const isShort = startWithin(text, SHORT_TOKENS) === text;
  const before = isShort ? earlier.slice(-EARLIER_MESSAGES).map((message) => message.text) : [];
  const ask = async (whole: string, limit: number) =>
    whole.trim() ? recall({ text: endsOf(await conceal(whole)), reader, limit }) : { hits: [], warnings: [] };
  const [own, helped] = await Promise.all([ask(text, HITS), ask(before.join('\n'), HITS_FOR_EARLIER)]);
  return {
    recalled: [...strong(own.hits), ...strong(helped.hits).filter(({ outside }) => !outside)],
    warnings: [...new Set([...own.warnings, ...helped.warnings])],
  };
}
