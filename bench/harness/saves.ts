import { readFileSync, watch, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { now } from './timing.ts';

const ARRIVAL_MS = 30_000;

let marks = 0;

/** The text with one more word in its last paragraph. No other edit of the run has that word. */
export function edited(text: string): { text: string; mark: string } {
  const mark = `edit${marks++}x`;
  const at = text.indexOf(' ', text.lastIndexOf('\n\n'));
  return { text: `${text.slice(0, at)} ${mark}${text.slice(at)}`, mark };
}

export const textAt = (root: string, path: string): string => readFileSync(join(root, path), 'utf8');

/** Truncates and writes in place, as most editors do. Returns the moment at which the save began. */
export function save(root: string, path: string, text: string): number {
  const start = now();
  writeFileSync(join(root, path), text);
  return start;
}

/** Saves in one folder, and measures how long it takes until the other has exactly that text. */
export async function saveAndFollow(from: string, to: string, path: string, text: string): Promise<number> {
  const watcher = watch(dirname(join(to, path)));
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<number>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`The save of ${path} did not reach ${to}.`)), ARRIVAL_MS);
      const start = save(from, path, text);
      watcher.on('error', reject).on('change', () => {
        if (holds(to, path, text)) resolve(now() - start);
      });
    });
  } finally {
    clearTimeout(timer);
    watcher.close();
  }
}

/** A file that is being replaced may be missing for an instant. */
function holds(root: string, path: string, text: string): boolean {
  try {
    return textAt(root, path) === text;
  } catch {
    return false;
  }
}
