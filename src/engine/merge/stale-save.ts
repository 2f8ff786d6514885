import { diffLines, Lines } from './diff-lines.ts';
import { unframe } from './framing.ts';
import { type Hunk, removesWords, within } from './hunk.ts';
import { lineStartOf, linesOf } from './lines.ts';
import { commonPrefixLength, commonSuffixLength } from './text-spans.ts';
import { hasWords, wordsOf } from './words.ts';

/**
 * The hub changed a file from `earlier` to `written`. True when `save` looks like it came from an editor
 * that still held `earlier`: it has none of that write's changes, and differs from `earlier` in something
 * else. A save that keeps, moves or rewords any part of the write has seen it.
 */
export function dropsWrite(earlier: string, written: string, save: string): boolean {
  if (save === earlier || save === written || written === earlier) return false;
  const texts = unframe(earlier, written, save);
  const [base, hub, editor] = withoutSharedEnds(texts.base, texts.ours, texts.theirs);
  const baseLines = new Lines(base);
  const hunksTo = (text: string) => diffLines(baseLines, new Lines(text)).flatMap((block) => block.hunks);
  const [write, edits] = [hunksTo(hub), hunksTo(editor)];
  if (write.length === 0 || shareKept(base, hub, editor) === 1) return false;

  const savedLines = new Set(edits.flatMap((edit) => linesOf(edit.text).map((line) => line.trim())));
  return !write.some((hunk) => isSeen(hunk, within(edits, hunk.from - NEARBY, hunk.to + NEARBY), savedLines));
}

/** An editor may add a blank line or two around what it keeps. */
const NEARBY = 4;
/** Only so many lines of a write and of a save are compared with each other for rewording. */
const MAX_COMPARED_LINES = 100;

/** How many of the words that the write brought are in the save, from 0 to 1. */
export function shareKept(earlier: string, written: string, save: string): number {
  const [old, saved] = [earlier, save].map((text) => new Set(text.split(/\s+/)));
  const added = written.split(/\s+/).filter((word) => !old?.has(word) && hasWords(word));
  return added.filter((word) => saved?.has(word)).length / (added.length || 1);
}

function withoutSharedEnds(base: string, a: string, b: string): [string, string, string] {
  const head = lineStartOf(base, Math.min(commonPrefixLength(base, a), commonPrefixLength(base, b)));
  const rest = base.slice(head);
  const shared = Math.min(commonSuffixLength(rest, a.slice(head)), commonSuffixLength(rest, b.slice(head)));
  const tail = rest.length - (rest.indexOf('\n', rest.length - shared) + 1 || rest.length);
  const middleOf = (text: string) => text.slice(head, text.length - tail);
  return [middleOf(base), middleOf(a), middleOf(b)];
}

function isSeen(hunk: Hunk, near: readonly Hunk[], savedLines: ReadonlySet<string>): boolean {
  if (near.some((edit) => edit.from === hunk.from && edit.to === hunk.to && edit.text === hunk.text))
    return true;
  if (removesWords(hunk) && isMostlyGone(hunk, near)) return true;

  const lines = linesOf(hunk.text).filter(hasWords);
  // A heading alone proves nothing: two messages of a transcript may well have the same one.
  const telling = lines.length > 1 ? lines.filter((line) => !line.startsWith('#')) : lines;
  if (hunk.wholeLines && telling.some((line) => savedLines.has(line.trim()))) return true;
  const wordsIn = (all: string[]) =>
    all.slice(0, MAX_COMPARED_LINES).map((line) => wordsOf(line.slice(0, 2000)));
  const candidates = wordsIn(near.flatMap((edit) => linesOf(edit.text)).filter(hasWords)).map(
    (words) => new Set(words),
  );
  return wordsIn(telling).some((words) => candidates.some((candidate) => rewords(words, candidate)));
}

function isMostlyGone({ core }: Hunk, edits: readonly Hunk[]): boolean {
  let gone = 0;
  for (const edit of edits)
    gone += Math.max(0, Math.min(core.to, edit.core.to) - Math.max(core.from, edit.core.from));
  return 2 * gone >= core.to - core.from;
}

/** Letters count as well as words, because the words that two lines share by chance are the short ones. */
function rewords(words: readonly string[], candidate: ReadonlySet<string>): boolean {
  const kept = words.filter((word) => candidate.has(word));
  const changed = words.length - kept.length;
  const share = kept.join('').length / words.join('').length;
  if (changed <= 2) return kept.length > changed || (kept.length === changed && share > 0.5);
  return share > 0.7;
}
