/** A place where both sides changed the same thing. Ours is in the result, and theirs only here. */
export interface Overlap {
  /** Counted from 1, in the result. */
  readonly line: number;
  /** The passage as each side has it, in whole words with some around them. Empty where it was deleted. */
  readonly ours: string;
  readonly theirs: string;
  /** The dotted key, where the overlap is a field's value. */
  readonly field?: string;
}

export interface Merged {
  readonly text: string;
  readonly overlaps: Overlap[];
}
