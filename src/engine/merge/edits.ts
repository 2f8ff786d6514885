export interface TextEdit {
  readonly at: number;
  readonly remove: number;
  readonly insert: string;
}

/** Ascending edits, in UTF-16 units of `before`, that never split a surrogate pair. */
export function textEdits(before: string, after: string): TextEdit[] {
  if (before === after) return [];
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head++;
  if (/[\uD800-\uDBFF]/.test(before.charAt(head - 1))) head--;
  let tail = 0;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (/[\uDC00-\uDFFF]/.test(before.charAt(before.length - tail))) tail--;
  return [{ at: head, remove: before.length - head - tail, insert: after.slice(head, after.length - tail) }];
}
