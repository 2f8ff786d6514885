import type { Problem } from '../diagnostic.ts';
import { readDocument } from '../documents/document.ts';
import { composeMarkdown } from '../documents/patch.ts';
import { type Content, contentOf, textOf } from '../files/content.ts';

const NOTICE = /^inbox\/[\d-]{10}-withheld-(new-)?[\da-f]{8}\.md$/;

/** It comes and goes with its hold, so nothing brings one back from history or takes it away. */
export const isNotice = (path: string): boolean => NOTICE.test(path);

/** If this is the notice of a file that a command made, and that its commit therefore lacks: that file. */
export function madeFileOf(path: string, notice: Content | undefined): string | undefined {
  const text = notice && NOTICE.exec(path)?.[1] && textOf(notice.bytes);
  const file = text && readDocument(text, 'markdown').fields?.file;
  return typeof file === 'string' && file ? file : undefined;
}

/** The inbox note that says why a file stays on this device. It quotes nothing from the file. */
export function noticeOf(
  path: string,
  problems: Problem[],
  isMade: boolean,
  now = new Date(),
): [string, Content] {
  const created = now.toISOString();
  const fields = { kind: 'withheld', title: `${path} is neither synced nor committed`, file: path, created };
  const body = [
    'This file stays as it is on the device where it was saved. The others, and git, keep the version before.\n',
    ...problems.map(({ line, message }) => `- Line ${line}: ${message}`),
    '',
  ].join('\n');
  const id = `${created.slice(0, 10)}-withheld-${isMade ? 'new-' : ''}${crypto.randomUUID().slice(0, 8)}`;
  return [`inbox/${id}.md`, contentOf(composeMarkdown(fields, body))];
}
