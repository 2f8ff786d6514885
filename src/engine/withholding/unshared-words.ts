import { CrewfoldError } from '../errors.ts';
import type { Content } from '../files/content.ts';
import type { Hold } from './hold.ts';

const utf8 = new TextDecoder();
const linesOf = (content: Content | undefined) => utf8.decode(content?.bytes).split(/\r?\n/);
const wordsIn = (lines: string[]) => lines.join('\n').match(/[\p{L}\p{N}\p{So}]+/gu) ?? [];

/** Each of `taken` cancels one of `items`. */
function without(items: string[], taken: string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of taken) counts.set(item, (counts.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count <= 0;
  });
}

/** Refuses to take words out of a withheld file's lines that history lacks, since no undo could bring them back. */
export function requireWordsKept(path: string, hold: Hold, before?: Content, after?: Content): void {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const unshared = without(without(old, fresh), linesOf(hold.base));
  if (without(wordsIn(unshared), wordsIn(without(fresh, old))).length === 0) return;
  const message = `Nothing was changed: ${path} is held back, and this would remove words of it that history lacks.`;
  throw new CrewfoldError('conflict', 'file-withheld', `${message} ${hold.problems[0]?.message}`, { path });
}
