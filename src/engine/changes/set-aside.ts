import { structuredPatch } from 'diff';
import { composeMarkdown } from '../documents/patch.ts';
import { type Content, contentOf, textOf } from '../files/content.ts';
import { nameOf } from '../files/paths.ts';
import type { Author } from './change.ts';

/** A version of a file that did not get its way. */
export interface Loss {
  kind: 'overlap' | 'two-versions' | 'stale-save';
  path: string;
  /** Whose words are set aside. */
  author: Author;
  kept: Content;
  /** The file as it would be had the other side won. */
  other: Content;
}

const MAX_DIFF_LINES = 2000;

const EXPLANATIONS: Record<Loss['kind'], string> = {
  overlap: 'Two edits changed the same part of this file. One is in the file, and the other is kept here.',
  'two-versions':
    "Two devices had this file with no known past in common. The host's is in the file, and the other is kept here.",
  'stale-save':
    'A save dropped words that were written after the editor had opened this file. They are kept here.',
};

/** The inbox files that keep the losing side: a note with a diff, or a note and the whole other version. */
export function setAside({ kind, path, author, kept, other }: Loss, now = new Date()): Map<string, Content> {
  const created = now.toISOString();
  const id = `${created.slice(0, 10)}-${kind}-${crypto.randomUUID().slice(0, 8)}`;
  const diff = diffBetween(kept, other);
  const copy = diff === undefined ? `inbox/${id}/${nameOf(path)}` : undefined;
  const fields = { kind, file: path, author: author.name, device: author.device, created, copy };
  const body = diff ?? `The whole other version is the file in \`inbox/${id}/\`.\n`;
  const defined = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const files = new Map([
    [`inbox/${id}.md`, contentOf(composeMarkdown(defined, `${EXPLANATIONS[kind]}\n\n${body}`))],
  ]);
  return copy ? files.set(copy, other) : files;
}

function diffBetween(kept: Content, other: Content): string | undefined {
  const [before, after] = [textOf(kept.bytes), textOf(other.bytes)];
  if (before === undefined || after === undefined) return undefined;
  const patch = structuredPatch('', '', before, after, '', '', { context: 2, maxEditLength: MAX_DIFF_LINES });
  const lines = patch?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  if (!lines) return undefined;
  const diff = lines.join('\n');
  const fence = '`'.repeat(
    (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `Lines with \`-\` are in the file; lines with \`+\` are not.\n\n${fence}diff\n${diff}\n${fence}\n`;
}
