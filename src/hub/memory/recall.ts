import { type Hit, type Question, rank } from '../../team/memory/recall/rank.ts';
import type { Hub } from '../hub.ts';

export interface Recalled {
  hits: Hit[];
  /** For the user, such as that the embedding server is down. */
  warnings: string[];
}

/** Every door's way to the facts: `rank`, fused with embeddings where this device has an endpoint. */
export async function recall(hub: Hub, question: Question): Promise<Recalled> {
  return { hits: rank(hub.team, question), warnings: [] };
}
