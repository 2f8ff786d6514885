import { fuse } from '../../team/memory/embeddings/fuse.ts';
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
  if (!embeddings || !vector) return { hits: rank(hub.team, question), warnings };
  const limit = Math.max(question.limit, CANDIDATES);
  const screen = new Screen(hub.team, reader);
  const near = embeddings.cache.nearest(
    vector,
    limit,
    (fact) => !screen.hides(fact.path) && holds(fact, asOf),
  );
  return { hits: fuse(rank(hub.team, { ...question, limit }), near, question), warnings };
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
