import { countLineEnds } from './lines.ts';

export const BOM = '\uFEFF';

export type LineEnd = '\n' | '\r\n';

export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);

export function withLineEnds(text: string, end: LineEnd): string {
  const plain = text.replaceAll('\r\n', '\n');
  return end === '\n' ? plain : plain.replaceAll('\n', end);
}

/** The line end that most lines have; `undefined` for a text with none. */
export function lineEndOf(text: string): LineEnd | undefined {
  if (!text.includes('\r\n')) return text.includes('\n') ? '\n' : undefined;
  let windows = 0;
  for (let at = text.indexOf('\r\n'); at >= 0; at = text.indexOf('\r\n', at + 2)) windows++;
  return 2 * windows >= countLineEnds(text) ? '\r\n' : '\n';
}

/** Gives `text` the byte order mark and the prevailing line ends of `model`. */
export function inStyleOf(model: string, text: string): string {
  const end = lineEndOf(model);
  const bare = withoutBom(text);
  return (model.startsWith(BOM) ? BOM : '') + (end ? withLineEnds(bare, end) : bare);
}
