import { contentOf } from '../files/content.ts';
import type { Leftover } from '../files/file-store.ts';
import { type Draft, USER } from './change.ts';
import { combine, combineWithoutBase } from './combine.ts';

/** Merges in what someone wrote to a file after it had been replaced. If its path is gone too, it goes to the inbox. */
export async function mergeLateWrite(
  draft: Draft,
  { path, before, after }: Omit<Leftover, 'forget'>,
): Promise<void> {
  const at = path ?? `inbox/recovered/${crypto.randomUUID().slice(0, 8)}`;
  const current = await draft.read(at);
  const late = { content: contentOf(after, current?.executable), author: USER };
  const base = before && contentOf(before, current?.executable);
  const { content, notes } = base
    ? combine(at, base, current ?? base, late)
    : combineWithoutBase(at, current ?? late.content, late);
  for (const [written, { bytes }] of notes.set(at, content)) draft.write(written, bytes);
}
