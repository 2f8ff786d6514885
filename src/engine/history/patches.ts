import { structuredPatch } from 'diff';
import { type Content, sameVersion, textOf } from '../files/content.ts';
import { pacer } from './pacing.ts';

export interface FileDiff {
  readonly path: string;
  readonly status: 'added' | 'changed' | 'removed';
  readonly binary: boolean;
  /** A unified diff. Empty for a binary file. */
  readonly patch: string;
}

export interface Sides {
  readonly path: string;
  readonly before: Content | undefined;
  readonly after: Content | undefined;
}

/** Past these, a patch replaces all lines between the first and the last that differ: longer, but still right. */
const SEARCH_MS = { perFile: 200, inAll: 2000 };
const CONTEXT = 3;

export async function patchesOf(files: Iterable<Sides> | AsyncIterable<Sides>): Promise<FileDiff[]> {
  const pause = pacer();
  const diffs: FileDiff[] = [];
  let left = SEARCH_MS.inAll;
  for await (const sides of files) {
    if (sameVersion(sides.before, sides.after)) continue;
    const start = performance.now();
    diffs.push(patchOf(sides, Math.min(SEARCH_MS.perFile, left)));
    left -= performance.now() - start;
    await pause();
  }
  return diffs.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function patchOf({ path, before, after }: Sides, timeout: number): FileDiff {
  const status = !before ? 'added' : after ? 'changed' : 'removed';
  const [old, now] = [before ? textOf(before.bytes) : '', after ? textOf(after.bytes) : ''];
  if (old === undefined || now === undefined) return { path, status, binary: true, patch: '' };
  const mode = (content: Content) => (content.executable ? '100755' : '100644');
  let patch = '';
  if (before && after && before.executable !== after.executable) {
    patch += `diff --git ${label('a', path)} ${label('b', path)}\nold mode ${mode(before)}\nnew mode ${mode(after)}\n`;
  }
  patch += `--- ${before ? label('a', path) : '/dev/null'}\n+++ ${after ? label('b', path) : '/dev/null'}\n`;
  if (old === now) return { path, status, binary: false, patch };
  const searched =
    old && now && timeout > 0
      ? structuredPatch('', '', old, now, '', '', { context: CONTEXT, timeout })
      : undefined;
  for (const hunk of searched?.hunks ?? [wholeHunk(old, now)]) {
    patch += `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n`;
    patch += `${hunk.lines.join('\n')}\n`;
  }
  return { path, status, binary: false, patch };
}

/** An empty range is named by the line before it. */
const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;

const label = (side: string, path: string): string =>
  /[\p{Cc}"\\]/u.test(path) ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`;

function wholeHunk(old: string, now: string) {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [a, b] = [linesOf(old), linesOf(now)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const marked = (mark: string, lines: string[]) =>
    lines.map(
      (line) => mark + (line.endsWith('\n') ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`),
    );
  const above = marked(' ', a.slice(Math.max(head - CONTEXT, 0), head));
  const below = marked(' ', a.slice(a.length - tail, a.length - tail + CONTEXT));
  const removed = marked('-', a.slice(head, a.length - tail));
  const added = marked('+', b.slice(head, b.length - tail));
  const [start, context] = [head - above.length + 1, above.length + below.length];
  return {
    oldStart: start,
    newStart: start,
    oldLines: removed.length + context,
    newLines: added.length + context,
    lines: [...above, ...removed, ...added, ...below],
  };
}
