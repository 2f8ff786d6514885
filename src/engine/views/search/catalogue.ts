/**
 * One collection as the search index has it, for ranking of one's own. Documents are numbers, which are good until
 * the next change; the views then give another object, so what is derived from this one can be kept by its identity.
 */
export interface Catalogue<Card> {
  /** By document. There is none for one that was removed, or is of another collection. */
  readonly cards: readonly (Card | undefined)[];
  /** How many terms each document has. */
  readonly lengths: readonly number[];
  /** See `COUNT_BITS`. They may name documents that have no card. */
  postingsOf(term: string): Uint32Array[];
}
