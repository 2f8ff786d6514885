import { linesOf } from './lines.ts';
import { mergeLists } from './lists.ts';
import { commonPrefixLength } from './text-spans.ts';
import { endsWithWords, hasWords, isBlank, startsWithWords, wordsOf, wouldGlue } from './words.ts';

/** Fewer words in common, as in `at the park` and `at the beach`, are taken for chance. */
const SHARED_OPENING_WORDS = 3;

/** Two insertions at one place inside a line, as one: ours first, and what both typed once. */
export function uniteWords(ours: string, theirs: string): string {
  if (hasAtEdge(ours, theirs)) return ours;
  if (hasAtEdge(theirs, ours)) return theirs;
  const shared = ours.slice(0, ours.lastIndexOf(' ', commonPrefixLength(ours, theirs) - 1) + 1);
  const isRepeat = theirs.startsWith(shared) && wordsOf(shared.slice(0, 1024)).length >= SHARED_OPENING_WORDS;
  const rest = isRepeat ? theirs.slice(shared.length - (ours.endsWith(' ') ? 0 : 1)) : theirs;
  // Punctuation belongs to the word before it, whichever side typed it.
  if (!hasWords(rest) && !isBlank(rest) && /^\s/.test(ours) && /^[,;:]/.test(rest)) return rest + ours;
  return wouldGlue(ours.replace(/[.,;:!?]$/, ''), rest) ? `${ours} ${rest}` : ours + rest;
}

const hasAtEdge = (text: string, part: string): boolean =>
  startsWithWords(text, part) || endsWithWords(text, part);

/** Two insertions of lines at one place, as one: ours first, and the records that both added once. */
export function uniteLines(ours: string, theirs: string): string {
  if (ours.startsWith(theirs)) return ours;
  if (theirs.startsWith(ours)) return theirs;
  return mergeLists([], recordsOf(ours), recordsOf(theirs), (record) => record.key)
    .map((record) => record.text)
    .join('');
}

/** The lines of `text` without the records that `other` has too. */
export function withoutRecordsOf(other: string, text: string): string {
  const known = new Set(recordsOf(other).map((record) => record.key));
  return recordsOf(text)
    .filter((record) => !known.has(record.key) || !hasWords(record.text))
    .map((record) => record.text)
    .join('');
}

interface TextRecord {
  readonly text: string;
  /** Holds the heading above, since `ok` under two headings of a transcript is two messages. */
  readonly key: string;
}

const SUBHEADING = /^#{2,6}\s/;
/** A heading with a comment for programs starts a message, even if the one before left a code block open. */
const MARKED_HEADING = /^#{2,6}\s.*-->\s*$/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)])\s/;
const FENCE = /^\s*(?:```|~~~)/;

/** A record is a line with what hangs on it: indented lines, a closing brace, the rest of a code block. */
function recordsOf(text: string): TextRecord[] {
  const lines = linesOf(text);
  const blanksLead = isBlank(lines[0] ?? '');
  const records: TextRecord[] = [];
  let [record, blanks, heading] = ['', '', ''];
  let [fenced, underHeading] = [false, false];
  const close = () => records.push({ text: record, key: `${heading}\n${record.trim()}` });

  for (const line of lines) {
    if (MARKED_HEADING.test(line)) fenced = false;
    if (!fenced && isBlank(line)) {
      blanks += line;
      continue;
    }
    const opensMessage = underHeading && !LIST_ITEM.test(line) && !SUBHEADING.test(line);
    const hangsOn = fenced || opensMessage || /^\s/.test(line) || !(hasWords(line) || FENCE.test(line));
    if (record !== '' && !hangsOn) {
      if (!blanksLead) [record, blanks] = [record + blanks, ''];
      close();
      record = '';
    }
    underHeading = !fenced && SUBHEADING.test(line);
    if (underHeading) heading = line.trim();
    if (FENCE.test(line)) fenced = !fenced;
    [record, blanks] = [record + blanks + line, ''];
  }
  record += blanks;
  close();
  return records;
}
