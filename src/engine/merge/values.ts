import type { FieldEdit } from '../documents/patch.ts';
import { type Fields, getField, isFields, sameValue } from '../documents/values.ts';
import { mergeLists } from './lists.ts';

export interface FieldClash {
  readonly key: readonly string[];
  readonly ours: unknown;
  readonly theirs: unknown;
}

export interface MergedFields {
  readonly fields: Fields;
  readonly clashes: FieldClash[];
  /** Sets each field that both sides changed back to what the base has. */
  readonly contested: FieldEdit[];
}

/** Maps merge by key and lists of names as sets. Any other value is taken whole from one side. */
export function mergeValues(base: Fields, ours: Fields, theirs: Fields): MergedFields {
  const clashes: FieldClash[] = [];
  const contested: FieldEdit[] = [];

  const mergeMaps = (key: string[], was: Fields, a: Fields, b: Fields): Fields => {
    const entries = keysOf(a, b).map((name) => [
      name,
      merge([...key, name], getField(was, name), getField(a, name), getField(b, name)),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };

  const merge = (key: string[], was: unknown, a: unknown, b: unknown): unknown => {
    if (sameValue(was, b)) return a;
    if (sameValue(was, a)) return b;
    if (isFields(was) && isFields(a) && isFields(b)) return mergeMaps(key, was, a, b);
    const rank = contested.length;
    let value: unknown;
    if (sameValue(a, b)) value = a;
    else if (isFields(a) && isFields(b)) value = mergeMaps(key, {}, a, b);
    else value = mergeCommaLists(key, was, a, b) ?? mergeArrays(was ?? [], a, b);
    // The field itself stands for whatever was contested inside it.
    contested.splice(rank, Infinity, { key, value: was });
    if (value === undefined) clashes.push({ key, ours: a, theirs: b });
    return value ?? a;
  };

  return { fields: mergeMaps([], base, ours, theirs), clashes, contested };
}

/** The edits that turn one set of fields into another, as deep inside maps as possible. */
export function fieldEdits(from: Fields, to: Fields, key: readonly string[] = []): FieldEdit[] {
  return keysOf(to, from).flatMap((name) => {
    const [was, value] = [getField(from, name), getField(to, name)];
    if (isFields(was) && isFields(value)) return fieldEdits(was, value, [...key, name]);
    return sameValue(was, value) ? [] : [{ key: [...key, name], value }];
  });
}

const keysOf = (a: Fields, b: Fields): string[] => [...new Set([...Object.keys(a), ...Object.keys(b)])];

function mergeArrays(base: unknown, ours: unknown, theirs: unknown): unknown[] | undefined {
  if (!Array.isArray(base) || !Array.isArray(ours) || !Array.isArray(theirs)) return undefined;
  if (isNames(base) && isNames(ours) && isNames(theirs)) return mergeNames(base, ours, theirs);
  // In any other list a position may have a meaning, so only records added at the end are safe to unite.
  const appends = (list: unknown[]) =>
    sameValue(list.slice(0, base.length), base) && list.slice(base.length).every(isFields);
  return appends(ours) && appends(theirs)
    ? mergeLists<unknown>(base, ours, theirs, (item) => JSON.stringify(item))
    : undefined;
}

/** A list with repeats or with options in it, such as a command line, is not a set. */
function isNames(list: unknown[]): list is string[] {
  return (
    list.every((item) => typeof item === 'string' && !item.startsWith('-')) &&
    new Set(list).size === list.length
  );
}

/** An order can be a preference, so the side that changed it sets it. */
function mergeNames(base: string[], ours: string[], theirs: string[]): string[] {
  const reorders = (list: string[]): boolean => {
    const [old, kept] = [new Set(base), new Set(list)];
    return !sameValue(
      list.filter((name) => old.has(name)),
      base.filter((name) => kept.has(name)),
    );
  };
  const [first, second] = reorders(theirs) && !reorders(ours) ? [theirs, ours] : [ours, theirs];
  return mergeLists(base, first, second, String);
}

/** Agent and skill files write these lists as `Read, Grep`. Under other keys a comma is just text. */
const COMMA_LIST_KEY = /^(?:tags|skills|(?:allowed|disallowed)?[-_]?tools)$/i;
const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;

function mergeCommaLists(key: string[], base: unknown, ours: unknown, theirs: unknown): unknown {
  const values = [base ?? [], ours, theirs];
  if (!COMMA_LIST_KEY.test(key.at(-1) ?? '') || !values.some((value) => typeof value === 'string'))
    return undefined;
  const [was, a, b] = values.map((value) =>
    typeof value === 'string'
      ? value.split(COMMA_OUTSIDE_BRACKETS).flatMap((name) => name.trim() || [])
      : value,
  );
  const names = mergeArrays(was, a, b);
  return typeof ours === 'string' && names && names.length > 0 && isNames(names) ? names.join(', ') : names;
}
