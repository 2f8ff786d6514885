import { isDeepStrictEqual } from 'node:util';
import { readDocument } from '../../../engine/documents/document.ts';
import type { Work } from '../../bots/operation.ts';
import { patch, textToChange } from '../../bots/patch.ts';
import type { Fact } from '../fact.ts';
import { startOf } from '../standing.ts';
import { factAt } from '../write.ts';

/** These tell of one file's own making and standing. */
const NOT_CARRIED =
  /^(agent|turn|message|created|since|until|replaced.?by|replaces|confirmed|private|outside)$/i;

/**
 * Gives the survivor the duplicate's fields, known or not, and its start if that is earlier. Returns whether the
 * duplicate now holds nothing else but its words.
 */
export async function absorb(work: Work, kept: Fact, duplicate: Fact): Promise<boolean> {
  // It may have absorbed another in this draft.
  const survivor = (await factAt(work, kept.path)) ?? kept;
  const text = await textToChange(work, duplicate.path);
  const given = readDocument(text, 'markdown').fields;
  const own = readDocument(await textToChange(work, survivor.path), 'markdown').fields;
  const gains: Record<string, unknown> = {};
  let isWhole = true;
  for (const [key, written] of Object.entries(given)) {
    if (NOT_CARRIED.test(key) || written === null) continue;
    const ownKey = Object.keys(own).find((it) => it.toLowerCase() === key.toLowerCase());
    // An item has read `Tags: a, b` as a list.
    const read = (fact: Fact, value: unknown) =>
      [Object(fact)[key.toLowerCase()]].find(Array.isArray) ?? value;
    const [value, held] = [read(duplicate, written), ownKey && read(survivor, own[ownKey])];
    if (isDeepStrictEqual(value, held)) continue;
    if (key.includes('.')) isWhole = false;
    else if (held === undefined || held === null) gains[key] = value;
    else if (Array.isArray(held) && Array.isArray(value)) {
      const more = value.filter((entry) => !held.some((it) => isDeepStrictEqual(it, entry)));
      if (more.length > 0) gains[key] = [...held, ...more];
    } else isWhole = false;
  }
  const [start, ownStart] = [startOf(duplicate), startOf(survivor)];
  if (start && ownStart && start < ownStart) gains.since = start;
  await patch(work, survivor.path, gains);
  return isWhole;
}
