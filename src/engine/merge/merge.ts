import { type Content, contentOf, textOf } from '../files/content.ts';
import { textEdits } from './edits.ts';

export interface Overlap {
  readonly line: number;
  readonly ours: string;
  readonly theirs: string;
  readonly field?: string;
}

export function mergeText(
  _path: string,
  base: string,
  ours: string,
  theirs: string,
): { text: string; overlaps: Overlap[] } {
  const [a] = textEdits(base, ours);
  const [b] = textEdits(base, theirs);
  if (!a || !b || ours === theirs) return { text: a ? ours : theirs, overlaps: [] };
  const shift =
    a.at + a.remove <= b.at ? a.insert.length - a.remove : b.at + b.remove <= a.at ? 0 : undefined;
  if (shift === undefined) return { text: ours, overlaps: [{ line: 1, ours, theirs }] };
  return { text: ours.slice(0, b.at + shift) + b.insert + ours.slice(b.at + shift + b.remove), overlaps: [] };
}

export function mergeContent(
  path: string,
  base: Content | undefined,
  ours: Content,
  theirs: Content,
): { content: Content; overlaps: Overlap[] } {
  const executable = ours.executable === (base?.executable ?? false) ? theirs.executable : ours.executable;
  if (ours.hash === base?.hash) return { content: { ...theirs, executable }, overlaps: [] };
  if (theirs.hash === base?.hash || theirs.hash === ours.hash) {
    return { content: { ...ours, executable }, overlaps: [] };
  }
  const [was, a, b] = [base ? textOf(base.bytes) : '', textOf(ours.bytes), textOf(theirs.bytes)];
  if (was === undefined || a === undefined || b === undefined) {
    return {
      content: { ...ours, executable },
      overlaps: [{ line: 1, ours: ours.hash, theirs: theirs.hash }],
    };
  }
  const { text, overlaps } = mergeText(path, was, a, b);
  return { content: contentOf(text, executable), overlaps };
}
