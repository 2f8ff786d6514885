import { textOf } from '../../engine/files/content.ts';
import { isAttachment } from '../conversations/attachments.ts';
import type { Reader } from '../memory/privacy/reader.ts';
import { Screen } from '../memory/privacy/screen.ts';
import type { Team } from '../team.ts';
import type { Conceal } from './toolbox.ts';

const EXCERPT_CHARACTERS = 240;

export interface Excerpt {
  path: string;
  text: string;
  outside: boolean;
}

/** An attachment, what a task has left, or a record or a fact with something that came from outside. */
export const isOutside = (path: string, text: string): boolean =>
  isAttachment(path) ||
  /^tasks\/[^/]+\/(result|events)/.test(path) ||
  (/^(conversations|outbox|inbox|channels|memory)\//i.test(path) &&
    /"outside":true|^outside: true/m.test(text));

/** The best matches in the whole folder among what the reader may see. */
export async function searchFor(
  team: Team,
  reader: Reader,
  { query, limit = 10, in: collection }: { query: string; limit?: number; in?: string },
  conceal: Conceal,
): Promise<Excerpt[]> {
  const screen = new Screen(team, reader);
  const found: Excerpt[] = [];
  for (let [seen, asked] = [0, limit]; ; [seen, asked] = [asked, asked * 8]) {
    const hits = team.views.search(query, { limit: asked, in: collection });
    for (const { path } of hits.slice(seen)) {
      if (found.length === limit || screen.hides(path)) continue;
      const [content] = await team.queue.contents([path]);
      const text = (content && textOf(content.bytes)) ?? '';
      if (!screen.hides(path, text))
        found.push({ path, text: excerpt(await conceal(text), query), outside: isOutside(path, text) });
    }
    if (found.length === limit || hits.length < asked) return found;
  }
}

function excerpt(text: string, query: string): string {
  const lower = text.toLowerCase();
  const words = query
    .toLowerCase()
    .split(/\s+/)
    .sort((a, b) => b.length - a.length);
  const hit = words.map((word) => lower.indexOf(word)).find((at) => at >= 0) ?? 0;
  const start = Math.max(0, hit - EXCERPT_CHARACTERS / 3);
  return text
    .slice(start, start + EXCERPT_CHARACTERS)
    .replace(/\s+/g, ' ')
    .toWellFormed();
}
