import { structuredPatch } from 'diff';
import type { Excerpt } from '../merge/excerpts.ts';
import { linesOf } from '../merge/lines.ts';

const CONTEXT_LINES = 2;
const MAX_DIFF_LINES = 2000;

/** A unified diff in a Markdown fence, with every line's own line end. None if the texts differ too much. */
export function writeDiff(before: string, after: string): string | undefined {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_DIFF_LINES };
  const lines = structuredPatch('', '', before, after, '', '', options)?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  if (!lines) return undefined;
  const diff = lines.join('\n');
  const fence = '`'.repeat(
    (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${fence}diff\n${diff}\n${fence}\n`;
}

/** Reads what `writeDiff` wrote, wherever it stands in `text`. None unless it is whole and changes something. */
export function readDiff(text: string): Excerpt[] | undefined {
  const lines = linesOf(text);
  const opening = lines.findIndex((line) => /^`{3,}diff\s*$/.test(line));
  const fence = lines[opening]?.trimEnd().slice(0, -'diff'.length);
  const closing = lines.findIndex((line, at) => at > opening && line.trimEnd() === fence);
  if (closing < 0) return undefined;

  const hunks: string[][] = [];
  for (const line of lines.slice(opening + 1, closing)) {
    if (line.startsWith('@@') || hunks.length === 0) hunks.push([]);
    hunks.at(-1)?.push(line);
  }
  const excerpts: Excerpt[] = [];
  let free = 0;
  for (const hunk of hunks) {
    const excerpt = excerptOf(hunk);
    if (!excerpt || excerpt.start < free) return undefined;
    free = excerpt.start + excerpt.before.length;
    excerpts.push(excerpt);
  }
  return excerpts.length > 0 ? excerpts : undefined;
}

function excerptOf([header = '', ...rows]: string[]): Excerpt | undefined {
  const [, start, oldLines, newLines] = /^@@ -(\d+),(\d+) \+\d+,(\d+) @@\s*$/.exec(header) ?? [];
  const [before, after]: [string[], string[]] = [[], []];
  for (const [at, written] of rows.entries()) {
    // An editor that trims lines takes the space from a blank one.
    const row = /^\r?\n$/.test(written) ? ` ${written}` : written;
    if (row.startsWith('\\')) continue;
    if (!/^[ +-]/.test(row)) return undefined;
    const next = rows[at + 1];
    const line = next?.startsWith('\\') ? row.slice(1, next.endsWith('\r\n') ? -2 : -1) : row.slice(1);
    if (!row.startsWith('+')) before.push(line);
    if (!row.startsWith('-')) after.push(line);
  }
  if (before.length !== Number(oldLines) || after.length !== Number(newLines)) return undefined;
  const linesAfterChange = rows.length - 1 - rows.findLastIndex((row) => /^[-+\\]/.test(row));
  return { start: Math.max(Number(start) - 1, 0), isLast: linesAfterChange < CONTEXT_LINES, before, after };
}
