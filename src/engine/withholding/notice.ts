import type { Problem } from '../diagnostic.ts';
import { composeMarkdown } from '../documents/patch.ts';
import { type Content, contentOf } from '../files/content.ts';

/** The inbox note that says why a file stays on this device. It quotes nothing from the file. */
export function noticeOf(path: string, problems: Problem[], now = new Date()): [string, Content] {
  const created = now.toISOString();
  const fields = { kind: 'withheld', title: `${path} is neither synced nor committed`, file: path, created };
  const body = [
    'This file stays as it is on the device where it was saved. The others, and git, keep the version before.\n',
    ...problems.map(({ line, message }) => `- Line ${line}: ${message}`),
    '',
  ].join('\n');
  const id = `${created.slice(0, 10)}-withheld-${crypto.randomUUID().slice(0, 8)}`;
  return [`inbox/${id}.md`, contentOf(composeMarkdown(fields, body))];
}
