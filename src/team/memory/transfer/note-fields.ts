import { readDate } from '../../../engine/views/dates.ts';
import { spellingOf } from '../../../engine/views/loose-values.ts';
import { Fact } from '../fact.ts';
import type { NewFact } from '../write.ts';

export type NoteFields = Omit<NewFact, 'text'> & Record<string, unknown>;

/** A source cannot claim an origin, and fields of its own must not pass for the path's. */
const RESERVED = [
  'agent',
  'turn',
  'message',
  'source',
  'imported',
  'id',
  'path',
  'group',
  'text',
  'original',
];

const OWN = (Object.keys(Fact.shape) as (keyof typeof Fact.shape)[]).filter((key) => !RESERVED.includes(key));

const listOf = (value: unknown, separator: RegExp): string[] =>
  (Array.isArray(value) ? value : String(value ?? '').split(separator))
    .map((it) => String(it ?? '').trim())
    .filter(Boolean);

export function dateIn(written: unknown): string | undefined {
  const reading = readDate(String(written));
  return 'iso' in reading ? reading.iso : undefined;
}

/** A note's frontmatter as a fact's. What has no meaning here is kept as it is, or under `original`. */
export function fieldsOf(written: Record<string, unknown>, read: Fact | undefined): NoteFields {
  const fields: NoteFields = {};
  const original: Record<string, unknown> = {};
  const named = new Map(Object.entries(written).map(([key, value]) => [spellingOf(key), value]));
  for (const [key, value] of Object.entries(written)) {
    const own = OWN.find((field) => spellingOf(field) === spellingOf(key));
    if (['private', 'tags', 'tag'].includes(spellingOf(key))) continue;
    if (own && read?.[own] !== undefined) fields[own as string] = read[own];
    else if (own || RESERVED.includes(spellingOf(key))) original[key] = value;
    else fields[key] = value;
  }
  const tags = listOf(named.get('tags') ?? named.get('tag'), /[,\s]+/).map((tag) => tag.replace(/^#/, ''));
  const about = [...(fields.about ?? []), ...listOf(named.get('aliases') ?? named.get('alias'), /,/)];
  return {
    ...fields,
    tags: tags.length > 0 ? tags : undefined,
    about: about.length > 0 ? [...new Set(about)] : undefined,
    created: fields.created ?? dateIn(named.get('date')),
    private: read?.private,
    ...(Object.keys(original).length > 0 && { original }),
  };
}
