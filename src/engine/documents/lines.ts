/** Drops the BOM and turns every line end into LF. All offsets in this folder count in such text. */
export function normalize(text: string): string {
  const bare = text.startsWith('\uFEFF') ? text.slice(1) : text;
  return bare.includes('\r') ? bare.replace(/\r\n?/g, '\n') : bare;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end === -1 ? text.length : end;
}

/** Lines count from 1. The text is scanned once, and only as far as it is asked about. */
export function lineFinder(text: string): (offset: number) => number {
  const ends: number[] = [];
  let scanned = -1;
  return (offset) => {
    while (scanned < Math.min(offset, text.length)) {
      scanned = lineEnd(text, scanned + 1);
      ends.push(scanned);
    }
    let low = 0;
    let high = ends.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
