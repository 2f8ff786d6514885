import { isSameName } from '../../settings/lists.ts';
import type { Fact } from '../fact.ts';

/** Who reads: the user, an agent by its id, or a model that is no agent and so sees only what is shared. */
export type Reader = 'user' | { agent: string | undefined };

export const maySee = (reader: Reader, fact: Pick<Fact, 'private'>): boolean =>
  reader === 'user' || fact.private === undefined || isSameName(fact.private, reader.agent);
