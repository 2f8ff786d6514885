import { extname } from 'node:path';
import { type Content, textOf } from '../../engine/files/content.ts';
import { isWithin } from '../../engine/files/paths.ts';
import { wordsOf } from '../../engine/merge/words.ts';
import type { InboxFolder } from './note-file.ts';

/**
 * A replica's history hears of a rename only once the host has committed it. Until then, a file that was edited
 * too is the one uncommitted new file that has most of its words in common with the `last` committed version.
 */
export async function lookalikeOf(
  { queue, history }: InboxFolder,
  path: string,
  last: Content,
): Promise<string | undefined> {
  const tip = history?.head().tip;
  if (!history || !tip) return undefined;
  const words = wordsIn(last);
  const alike: string[] = [];
  for (const [other, { hash }] of queue.files) {
    if (extname(other) !== extname(path) || isWithin('inbox', other) || history.holds(hash)) continue;
    if (await history.fileAt(other, tip)) continue;
    const others = wordsIn((await queue.contents([other]))[0]);
    const shared = [...words].filter((word) => others.has(word)).length;
    if (2 * shared > Math.max(words.size, others.size)) alike.push(other);
  }
  return alike.length === 1 ? alike[0] : undefined;
}

const wordsIn = (content: Content | undefined) => new Set(wordsOf((content && textOf(content.bytes)) ?? ''));
