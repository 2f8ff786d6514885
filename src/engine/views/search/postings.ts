/** A posting is one 32-bit number: the document above, and how often it has the term in the low byte. */
export const COUNT_BITS = 8;
export const MAX_COUNT = (1 << COUNT_BITS) - 1;

const NONE = new Uint32Array(0);

/** Which documents hold each term, in two flat arrays that are saved and loaded without parsing. */
export interface PackedPostings {
  /** In code unit order, for binary search. */
  readonly terms: readonly string[];
  /** Where each term's postings start, and at the end their total. */
  readonly starts: Uint32Array;
  readonly postings: Uint32Array;
}

export class Postings {
  private readonly recent = new Map<string, number[]>();
  private recentCount = 0;

  constructor(private packed: PackedPostings = { terms: [], starts: new Uint32Array(1), postings: NONE }) {}

  /** Packing costs a pass over everything, so it waits until the loose part is a fair share of that. */
  get shouldPack(): boolean {
    return this.recentCount > Math.max(50_000, this.packed.postings.length / 4);
  }

  /** All of a document's terms must be added before the next document's. */
  add(term: string, document: number, weight: number): void {
    let list = this.recent.get(term);
    if (!list) {
      list = [];
      this.recent.set(term, list);
    }
    const last = list.length > 0 ? (list[list.length - 1] as number) : -1;
    if (last >> COUNT_BITS === document) {
      list[list.length - 1] = last + Math.min(weight, MAX_COUNT - (last & MAX_COUNT));
    } else {
      list.push((document << COUNT_BITS) | Math.min(weight, MAX_COUNT));
      this.recentCount++;
    }
  }

  /** May name documents that have been removed since the last packing. */
  of(term: string): Uint32Array[] {
    const recent = this.recent.get(term);
    return recent ? [this.packedOf(term), Uint32Array.from(recent)] : [this.packedOf(term)];
  }

  /** `renumbered` gives each document's new number, or -1 to drop it. */
  pack(renumbered: Int32Array): PackedPostings {
    const old = this.packed;
    const added = [...this.recent.keys()].sort();
    const terms: string[] = [];
    const starts = [0];
    const postings = new Uint32Array(old.postings.length + this.recentCount);
    let end = 0;
    const keep = (posting: number) => {
      const document = renumbered[posting >>> COUNT_BITS] as number;
      if (document >= 0) postings[end++] = (document << COUNT_BITS) | (posting & MAX_COUNT);
    };
    for (let oldAt = 0, addedAt = 0; oldAt < old.terms.length || addedAt < added.length; ) {
      const [oldTerm, addedTerm] = [old.terms[oldAt], added[addedAt]];
      const term = (
        addedTerm === undefined || (oldTerm !== undefined && oldTerm < addedTerm) ? oldTerm : addedTerm
      ) as string;
      if (term === oldTerm) {
        const stop = old.starts[++oldAt] as number;
        for (let at = old.starts[oldAt - 1] as number; at < stop; at++) keep(old.postings[at] as number);
      }
      if (term === addedTerm) {
        for (const posting of this.recent.get(term) ?? []) keep(posting);
        addedAt++;
      }
      if (end === starts.at(-1)) continue;
      terms.push(term);
      starts.push(end);
    }
    this.packed = { terms, starts: Uint32Array.from(starts), postings: postings.subarray(0, end) };
    this.recent.clear();
    this.recentCount = 0;
    return this.packed;
  }

  private packedOf(term: string): Uint32Array {
    const { terms, starts, postings } = this.packed;
    let low = 0;
    for (let high = terms.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((terms[middle] as string) < term) low = middle + 1;
      else high = middle;
    }
    return terms[low] === term ? postings.subarray(starts[low], starts[low + 1]) : NONE;
  }
}
