import { fuse } from '../../team/memory/embeddings/fuse.ts';
import type { Fact } from '../../team/memory/fact.ts';
import { Screen } from '../../team/memory/privacy/screen.ts';
import { type Hit, type Question, rank } from '../../team/memory/recall/rank.ts';
import { holds } from '../../team/memory/standing.ts';
import type { Hub } from '../hub.ts';
import { embeddingsOf } from './embedding.ts';

const WAIT_MS = { search: 2000, turn: 400 };
/** A fact that is low on both lists can be high on the fused one. */
const CANDIDATES = 50;

export interface Recalled {
  hits: Hit[];
  /** For the user, such as that the embedding server is down. */
  warnings: string[];
}

/** Every door's way to the facts: `rank`, fused with embeddings where this device has an endpoint. */
export async function recall(hub: Hub, question: Question, waitMs = WAIT_MS.search): Promise<Recalled> {
  const { text, reader, asOf } = question;
  const embeddings = text.trim() ? await embeddingsOf(hub) : undefined;
  const { vector, warnings = [] } = (await embeddings?.vectorFor(text, waitMs)) ?? {};
  // A file that is broken keeps its last good value, and the edit that broke it may have made it private.
  const screen = new Screen(hub.team, reader);
  const isShown = (fact: Fact) => !screen.hides(fact.path);
  const byWords = (limit: number) =>
    rank(hub.team, { ...question, limit }).filter(({ fact }) => isShown(fact));
  if (!embeddings || !vector) return { hits: byWords(question.limit), warnings };
  const limit = Math.max(question.limit, CANDIDATES);
  const near = embeddings.cache.nearest(vector, limit, (fact) => isShown(fact) && holds(fact, asOf));
  return { hits: fuse(byWords(limit), near, question), warnings };
}

/** Turns wait less, and tell of a trouble once for as long as it lasts. */
export function recallInTurns(hub: Hub): (question: Question) => Promise<Recalled> {
  let told: string[] = [];
  return async (question) => {
    const { hits, warnings } = await recall(hub, question, WAIT_MS.turn);
    const news = warnings.filter((warning) => !told.includes(warning));
    told = warnings;
    return { hits, warnings: news };
  };
}
