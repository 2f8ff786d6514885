import { bestOf } from './best.ts';
import type { Catalogue } from './catalogue.ts';
import { COUNT_BITS, MAX_COUNT, type PackedPostings, Postings } from './postings.ts';
import { eachTerm, forgetWords, termsOf } from './terms.ts';

/** The rest of a longer query is not read. */
export const MAX_QUERY_LENGTH = 4096;
export const MAX_QUERY_TERMS = 128;

export const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

/** Stands in for the group of a document that was removed. */
const REMOVED = -1;

export type WeightedText = readonly [text: string, weight: number];

export interface PackedIndex extends PackedPostings {
  readonly paths: readonly string[];
  readonly groups: readonly number[];
  readonly lengths: readonly number[];
}

/**
 * BM25 over documents in numbered groups. Counts are whole numbers and removed documents never enter them,
 * so a score depends only on the documents now in the groups searched, not on how they got there.
 */
export class SearchIndex {
  private readonly postings: Postings;
  private paths: string[];
  private groups: number[];
  private lengths: number[];
  private readonly numbers = new Map<string, number>();
  private readonly totals = new Map<number, { documents: number; length: number }>();
  private readonly catalogues = new Map<number, { cards: unknown[]; current?: Catalogue<unknown> }>();
  private scores = new Float64Array(0);

  constructor(packed?: PackedIndex) {
    this.postings = new Postings(packed);
    this.paths = [...(packed?.paths ?? [])];
    this.groups = [...(packed?.groups ?? [])];
    this.lengths = [...(packed?.lengths ?? [])];
    for (const [document, path] of this.paths.entries()) {
      this.numbers.set(path, document);
      this.count(document, 1);
    }
  }

  has(path: string): boolean {
    return this.numbers.has(path);
  }

  set(path: string, group: number, texts: Iterable<WeightedText>): void {
    this.delete(path);
    const document = this.paths.length;
    let length = 0;
    for (const [text, weight] of texts) {
      eachTerm(text, 'document', (term) => {
        this.postings.add(term, document, weight);
        length++;
      });
    }
    this.paths.push(path);
    this.groups.push(group);
    this.lengths.push(length);
    this.numbers.set(path, document);
    this.count(document, 1);
    if (this.postings.shouldPack || this.paths.length > 2 * this.numbers.size + 1000) this.compact();
  }

  delete(path: string): void {
    const document = this.numbers.get(path);
    if (document === undefined) return;
    this.count(document, -1);
    this.groups[document] = REMOVED;
    this.numbers.delete(path);
  }

  /** Best first, and by path where scores are equal. */
  search(query: string, groups: readonly number[], limit: number): { path: string; score: number }[] {
    if (this.scores.length < this.paths.length) this.scores = new Float64Array(this.paths.length * 2);
    const matched = this.score(termsOfQuery(query), groups);
    const { scores, paths } = this;
    const byPath = (a: number, b: number) => ((paths[a] as string) < (paths[b] as string) ? -1 : 1);
    const hits = bestOf(matched, scores, limit, byPath).map((document) => ({
      path: this.paths[document] as string,
      score: this.scores[document] as number,
    }));
    for (const document of matched) this.scores[document] = 0;
    return hits;
  }

  /** A card is made once for each version of a document, so a group must always be given the same `cardOf`. */
  catalogue<Card>(group: number, cardOf: (path: string) => Card): Catalogue<Card> {
    const kept = this.catalogues.get(group);
    if (kept?.current) return kept.current as Catalogue<Card>;
    const cards = this.groups.map((own, document) =>
      own === group ? ((kept?.cards[document] as Card) ?? cardOf(this.paths[document] as string)) : undefined,
    );
    const current = { cards, lengths: this.lengths, postingsOf: (term: string) => this.postings.of(term) };
    this.catalogues.set(group, { cards, current });
    return current;
  }

  pack(): PackedIndex {
    forgetWords();
    return { ...this.compact(), paths: this.paths, groups: this.groups, lengths: this.lengths };
  }

  private score(terms: string[], searched: readonly number[]): number[] {
    const { scores, groups, lengths } = this;
    // Shifted by one, which gives removed documents a place that is never set.
    const isSearched = new Uint8Array(Math.max(0, ...this.totals.keys(), ...searched) + 2);
    let documents = 0;
    let totalLength = 0;
    for (const group of new Set(searched)) {
      isSearched[group + 1] = 1;
      documents += this.totals.get(group)?.documents ?? 0;
      totalLength += this.totals.get(group)?.length ?? 0;
    }
    const base = SATURATION * (1 - LENGTH_EFFECT);
    const perTerm = (SATURATION * LENGTH_EFFECT * documents) / totalLength;
    const matched: number[] = [];
    for (const term of terms) {
      const lists = this.postings.of(term);
      let holders = 0;
      for (const list of lists) {
        for (let at = 0; at < list.length; at++) {
          holders += isSearched[(groups[(list[at] as number) >>> COUNT_BITS] as number) + 1] as number;
        }
      }
      const rarity = (SATURATION + 1) * Math.log(1 + (documents - holders + 0.5) / (holders + 0.5));
      for (const list of lists) {
        for (let at = 0; at < list.length; at++) {
          const document = (list[at] as number) >>> COUNT_BITS;
          if (!isSearched[(groups[document] as number) + 1]) continue;
          const count = (list[at] as number) & MAX_COUNT;
          const before = scores[document] as number;
          if (before === 0) matched.push(document);
          scores[document] =
            before + (rarity * count) / (count + base + perTerm * (lengths[document] as number));
        }
      }
    }
    return matched;
  }

  private count(document: number, sign: 1 | -1): void {
    const group = this.groups[document] as number;
    delete this.catalogues.get(group)?.current;
    const { documents, length } = this.totals.get(group) ?? { documents: 0, length: 0 };
    this.totals.set(group, {
      documents: documents + sign,
      length: length + sign * (this.lengths[document] as number),
    });
  }

  private compact(): PackedPostings {
    const { groups } = this;
    let next = 0;
    const renumbered = Int32Array.from(groups, (group) => (group === REMOVED ? -1 : next++));
    const isKept = (_: unknown, document: number) => groups[document] !== REMOVED;
    this.paths = this.paths.filter(isKept);
    this.lengths = this.lengths.filter(isKept);
    this.groups = groups.filter(isKept);
    for (const [group, { cards }] of this.catalogues)
      this.catalogues.set(group, { cards: cards.filter(isKept) });
    for (const [document, path] of this.paths.entries()) this.numbers.set(path, document);
    return this.postings.pack(renumbered);
  }
}

function termsOfQuery(query: string): string[] {
  return [...new Set(termsOf(query.slice(0, MAX_QUERY_LENGTH)))].slice(0, MAX_QUERY_TERMS);
}
