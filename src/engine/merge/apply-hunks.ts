import { type Hunk, isDeletion, removesWords } from './hunk.ts';
import { countLineEnds } from './lines.ts';
import { wouldGlue } from './words.ts';

/**
 * Writes the result. Hunks of the two sides may claim the same white space, as two deleted neighbours both
 * claim the space between them. Only at such seams is any white space added or taken away.
 *
 * `marks` are ascending offsets in the base; `lines` tells on which line of the result each ends up.
 */
export function applyHunks(
  base: string,
  hunks: readonly Hunk[],
  marks: readonly number[],
): { text: string; lines: number[] } {
  const out = new Output();
  const lines: number[] = [];
  let cursor = 0;
  const copyUpTo = (to: number): void => {
    for (let mark = marks[lines.length]; mark !== undefined && mark <= to; mark = marks[lines.length]) {
      out.write(base.slice(cursor, mark));
      cursor = Math.max(cursor, mark);
      lines.push(out.line);
    }
    out.write(base.slice(cursor, to));
  };

  let previous: Hunk | undefined;
  for (const hunk of hunks) {
    const intersects = hunk.from < cursor;
    const touches = previous !== undefined && hunk.from <= cursor;
    copyUpTo(hunk.from);
    let { text, to } = hunk;

    if (hunk.wholeLines && isDeletion(hunk) && !out.atLineStart && touches) {
      // The other side's words remain of the first line, and keep a line end.
      out.trimSpaces();
      to -= hunk.removed.endsWith('\r\n') ? 2 : 1;
    } else if (intersects && !hunk.wholeLines) {
      if (/\s/.test(base.charAt(hunk.from))) out.trimSpaces();
      if (out.atLineStart && previous && removesWords(previous)) text = text.replace(/^[,;]?[ \t]+/, '');
    }
    if (touches) out.seam();
    out.write(text);
    if (touches) out.seam();
    // An insertion inside deleted white space brings back the part of it that follows.
    cursor = isDeletion(hunk) || previous?.text !== '' ? Math.max(cursor, to) : to;
    previous = hunk;
  }
  copyUpTo(base.length);
  return { text: out.toString(), lines };
}

class Output {
  readonly #parts: string[] = [];
  #atSeam = false;
  #counted = 0;
  #line = 1;

  get line(): number {
    for (; this.#counted < this.#parts.length; this.#counted++) {
      this.#line += countLineEnds(this.#parts[this.#counted] ?? '');
    }
    return this.#line;
  }

  get atLineStart(): boolean {
    return this.#parts.at(-1)?.endsWith('\n') ?? true;
  }

  /** The next text must not run into the last word. */
  seam(): void {
    this.#atSeam = true;
  }

  write(text: string): void {
    if (text === '') return;
    this.#parts.push(this.#atSeam && wouldGlue(this.#parts.at(-1) ?? '', text) ? ` ${text}` : text);
    this.#atSeam = false;
  }

  trimSpaces(): void {
    const last = this.#parts.at(-1);
    if (last === undefined) return;
    let end = last.length;
    while (last[end - 1] === ' ' || last[end - 1] === '\t') end--;
    if (end > 0) {
      this.#parts[this.#parts.length - 1] = last.slice(0, end);
      return;
    }
    this.#parts.pop();
    this.#counted = Math.min(this.#counted, this.#parts.length);
    this.trimSpaces();
  }

  toString(): string {
    return this.#parts.join('');
  }
}
