import type { Stage } from '../../turns/stage.ts';
import type { Fact } from '../fact.ts';
import { rank } from '../recall/rank.ts';
import { type Desk, type Exchange, messagesOf } from './exchanges.ts';

const NEAREST = 5;
/** `rank` also gives facts that this desk is not shown. */
const RANKED = 200;
const QUERY_CHARACTERS = 1000;
const BATCH_CHARACTERS = 24_000;
/** What stands around each text. */
const FRAME_CHARACTERS = 200;
const FACT_CHARACTERS = 4000;
const MESSAGE_CHARACTERS = 4000;

/** What one request shows. Outside content is kept apart, so that it sways nothing else. */
export interface Batch {
  desk: Desk;
  outside: boolean;
  facts: Map<string, Fact>;
  exchanges: Exchange[];
  size: number;
}

/** `mayShow` says which facts belong to this desk. */
export async function batchesOf(
  { team, conceal }: Stage,
  desk: Desk,
  work: { changed: Fact[]; exchanges: Exchange[] },
  mayShow: (fact: Fact) => boolean,
): Promise<Batch[]> {
  const batches: Batch[] = [];
  // A fact that was cut could not be judged.
  const fits = ({ text }: Fact) => text.length <= FACT_CHARACTERS;
  const isClean = ({ outside }: Fact) => !outside;
  const reader = { agent: desk.isPrivate ? desk.agent : undefined };
  const nearest = (text: string, but?: Fact) =>
    rank(team, { text: text.slice(0, QUERY_CHARACTERS), reader, limit: RANKED })
      .map(({ fact }) => fact)
      .filter((fact) => fact.id !== but?.id && fits(fact) && mayShow(fact))
      .slice(0, NEAREST);

  function add(outside: boolean, facts: Fact[], exchange?: Exchange): void {
    let batch = batches.findLast((it) => it.outside === outside && it.size < BATCH_CHARACTERS);
    if (!batch) {
      batch = { desk, outside, facts: new Map(), exchanges: [], size: 0 };
      batches.push(batch);
    }
    const fresh = facts.filter(({ id }) => !batch.facts.has(id));
    for (const fact of fresh) batch.facts.set(fact.id, fact);
    if (exchange) batch.exchanges.push(exchange);
    for (const { text } of [...fresh, ...(exchange ? messagesOf(exchange) : [])])
      batch.size += text.length + FRAME_CHARACTERS;
  }

  for (const fact of work.changed.filter(fits)) {
    const near = nearest(`${fact.title ?? ''} ${fact.text}`, fact);
    const reports = near.filter(({ outside }) => outside);
    if (fact.outside) add(true, [fact, ...near]);
    else add(false, [fact, ...near.filter(isClean)]);
    if (!fact.outside && reports.length > 0) add(true, [fact, ...reports]);
  }
  for (const exchange of work.exchanges) {
    const shown = [];
    // A part of a secret would no longer be recognised.
    for (const message of messagesOf(exchange).slice(0, 1 + NEAREST))
      shown.push({ ...message, text: (await conceal(message.text)).slice(0, MESSAGE_CHARACTERS) });
    const [asked = exchange.asked, ...replies] = shown;
    const outside = shown.some((message) => message.outside);
    const near = nearest(asked.text);
    add(outside, outside ? near : near.filter(isClean), { ...exchange, asked, replies });
  }
  return batches.filter(({ facts, exchanges }) => facts.size > 1 || exchanges.length > 0);
}
