import { MOST_CHARACTERS, shortened } from '../tool.ts';

export const LONGEST_LINE = 2000;

/** Lines for a model, up to a number and a size. */
export class Listing {
  readonly lines: string[] = [];
  /** A line was turned away. */
  isCut = false;
  private size = 0;

  constructor(private readonly most: number) {}

  /** Returns whether there was room. */
  add(given: string): boolean {
    const line = given.length > LONGEST_LINE ? `${shortened(given, LONGEST_LINE)} [line cut]` : given;
    this.size += line.length + 1;
    this.isCut ||= this.lines.length >= this.most || this.size > MOST_CHARACTERS;
    if (!this.isCut) this.lines.push(line);
    return !this.isCut;
  }

  text(ifEmpty: string, ifCut: string): string {
    return [...this.lines, ...(this.isCut ? [`[${ifCut}]`] : [])].join('\n') || ifEmpty;
  }
}
