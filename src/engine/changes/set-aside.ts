import { composeMarkdown } from '../documents/patch.ts';
import { bytesOf, type Content, contentOf, textOf } from '../files/content.ts';
import { nameOf } from '../files/paths.ts';
import { MAX_TEXT_BYTES } from '../limits.ts';
import type { Author } from './change.ts';
import { writeDiff } from './note-diff.ts';

/** A version of a file that did not get its way. */
export interface Loss {
  kind: 'overlap' | 'two-versions' | 'stale-save' | 'replaced';
  path: string;
  /** Whose words are set aside. */
  author: Author;
  kept: Content;
  /** The file as it would be had the other side won. */
  other: Content;
}

/** The note has to stay small enough to be read as text. */
const MAX_DIFF_BYTES = MAX_TEXT_BYTES / 2;

const EXPLANATIONS: Record<Loss['kind'], string> = {
  overlap: 'Two edits changed the same part of this file. One is in the file, and the other is kept here.',
  'two-versions':
    'This file had two versions with no known past in common. One is in the file, and the other is kept here.',
  'stale-save':
    'A save dropped words that were written after the editor had opened this file. They are kept here.',
  replaced: 'Restoring another note replaced this part of the file. It is kept here.',
};

export const isLossKind = (kind: unknown): kind is Loss['kind'] =>
  typeof kind === 'string' && Object.hasOwn(EXPLANATIONS, kind);

/** The inbox files that keep the losing side: a note with a diff, or a note and the whole other version. */
export function setAside({ kind, path, author, kept, other }: Loss, now = new Date()): Map<string, Content> {
  const created = now.toISOString();
  const id = `${created.slice(0, 10)}-${kind}-${crypto.randomUUID().slice(0, 8)}`;
  const diff = diffBetween(kept, other);
  const copy = diff === undefined ? `inbox/${id}/${nameOf(path)}` : undefined;
  const fields = {
    kind,
    file: path,
    author: author.name,
    device: author.device,
    created,
    kept: kept.hash,
    copy,
  };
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
  const diff = writeDiff(before, after);
  if (diff === undefined || bytesOf(diff).length > MAX_DIFF_BYTES) return undefined;
  return `Lines with \`-\` are in the file; lines with \`+\` are not.\n\n${diff}`;
}
