import type { z } from 'zod';
import { splitFrontmatter } from '../../engine/documents/frontmatter.ts';
import { normalize } from '../../engine/documents/lines.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { applySplices } from '../../engine/documents/splice.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { readItem } from '../../engine/views/read-item.ts';
import type { Work } from '../bots/operation.ts';
import { patch, textToChange } from '../bots/patch.ts';
import { findSecrets } from '../secrets/detect.ts';
import { isSameName } from '../settings/lists.ts';
import { momentOf } from '../team.ts';
import { type Fact, facts } from './fact.ts';
import { factPath, newId } from './file-name.ts';
import type { Reader } from './privacy/reader.ts';
import { endOf, startOf } from './standing.ts';
import { noteWording, pathsWorded, wordingOf } from './wording.ts';

export type NewFact = Omit<z.input<typeof Fact>, 'private'> & {
  text: string;
  group?: string | undefined;
  /** A free id to write it under, whether or not another fact says the same. */
  id?: string | undefined;
  private?: string | undefined;
};

export const factIn = (path: string, bytes: Uint8Array | undefined): Fact | undefined =>
  bytes && (readItem(facts, path, bytes).item as Fact | undefined);

/** The fact as the draft leaves it, with a save that the views have not seen yet. */
export const factAt = async ({ draft }: Work, path: string): Promise<Fact | undefined> =>
  factIn(path, (await draft.read(path))?.bytes);

/** Throws `secret-in-fact`. A placeholder counts too: it marks where a secret was typed. */
export async function refuseSecrets(...parts: (string | readonly string[] | undefined)[]): Promise<void> {
  const text = parts.flat().filter(Boolean).join('\n\n');
  if (!/\{\{\s*secret:/i.test(text) && (await findSecrets(text)).length === 0) return;
  const message =
    'Nothing was remembered: the text holds a secret. Passwords, tokens and card numbers belong in the vault. Say it without the secret.';
  throw new CrewfoldError('failed', 'secret-in-fact', message);
}

/** As it will read back from its file. */
export const cleanText = (text: string): string => normalize(text.replaceAll('\0', '')).toWellFormed().trim();

/** What held once and holds again is two facts, so that each keeps its time. */
function areApart(known: Fact, given: NewFact): boolean {
  const endsBefore = (one: Fact | NewFact, other: Fact | NewFact) => {
    const [end, start] = [endOf(one), startOf(other)];
    return end !== undefined && start !== undefined && end <= start;
  };
  return endOf(known) !== endOf(given) && (endsBefore(known, given) || endsBefore(given, known));
}

/** The fact that says this already, for the same time, to those who would see the new one or to the reader. */
async function twinOf(work: Work, given: NewFact, reader?: Reader): Promise<Fact | undefined> {
  const wording = wordingOf(given.text);
  const owner = given.private ?? (typeof reader === 'object' ? reader.agent : undefined);
  for (const path of wording ? pathsWorded(work.team, work.draft, wording) : []) {
    const known = await factAt(work, path);
    if (!known || wordingOf(known.text) !== wording || areApart(known, given)) continue;
    if (known.private === undefined || isSameName(known.private, owner)) return known;
  }
  return undefined;
}

/**
 * Saying the same thing twice makes one fact, in one draft too, and leaves that fact as it is. One that is no
 * longer true counts as the same, unless `since` or `created` puts the new one after its end.
 */
export async function addFact(work: Work, fact: NewFact, reader?: Reader) {
  const { group, id: wanted, text, ...given } = { ...fact, text: cleanText(fact.text) };
  const same = wanted === undefined && (await twinOf(work, { ...given, text }, reader));
  if (same) return { id: same.id, path: same.path, isNew: false };
  await refuseSecrets(text, given.title, given.about, given.tags, group);
  const id = wanted ?? (await newId(work, fact, reader));
  const path = factPath(id);
  const fields = { ...given, created: given.created ?? momentOf(work.team, new Date()).date };
  work.draft.write(path, composeMarkdown(fields, `${text}\n`));
  noteWording(work.draft, { path, text });
  return { id, path, isNew: true };
}

/** Moves a fact to "no longer true". Its file stays where it is. */
export function retireFact(
  work: Work,
  fact: Pick<Fact, 'path'>,
  how: { replacedBy?: string | undefined; until?: string | undefined },
) {
  const { until = momentOf(work.team, new Date()).date, replacedBy } = how;
  return patch(work, fact.path, { until, replacedBy });
}

/** Replaces the text alone. The frontmatter, the margins and the kind of line ends stay. */
export async function rewordFact(work: Work, { path }: Pick<Fact, 'path'>, given: string): Promise<void> {
  const [text, file] = [cleanText(given), await textToChange(work, path)];
  await refuseSecrets(text);
  const { head, body } = splitFrontmatter(file);
  const [from, old] = [normalize(head).length, normalize(body)];
  const start = old.trim() ? from + old.length - old.trimStart().length : from;
  // With no fences above it, a text could pass for frontmatter.
  const lead = from === 0 ? composeMarkdown({}, text).slice(0, -text.length) : '';
  const gap = from > 0 && !head.endsWith('\n') ? '\n' : '';
  work.draft.write(
    path,
    applySplices(file, [{ start, end: start + old.trim().length, text: gap + lead + text }]),
  );
  noteWording(work.draft, { path, text });
}
