/** Replaces a range of the normalized text. Its own text has LF line ends. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

export const removal = (start: number, end: number): Splice => ({ start, end, text: '' });

/** Turns offsets in the normalized text into offsets in the original. They must be asked for in order. */
export function originalOffsets(original: string): (offset: number) => number {
  let skipped = original.startsWith('\uFEFF') ? 1 : 0;
  let next = original.indexOf('\r\n');
  return (offset) => {
    while (next !== -1 && next < offset + skipped) {
      skipped++;
      next = original.indexOf('\r\n', next + 2);
    }
    return offset + skipped;
  };
}

/** Every byte outside the splices stays, mixed line ends too. New lines end as the file's first does. */
export function applySplices(original: string, splices: readonly Splice[]): string {
  const newline = /\r\n?|\n/.exec(original)?.[0] ?? '\n';
  const offsetOf = originalOffsets(original);
  let result = '';
  let done = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += original.slice(done, offsetOf(start)) + text.replaceAll('\n', newline);
    done = Math.max(done, offsetOf(end));
  }
  return result + original.slice(done);
}
