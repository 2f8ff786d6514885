import type { z } from 'zod';
import { asBoolean, asChoice, asNumber, isEmpty, isGroup, spellingOf, splitList } from './loose-values.ts';

export type KeyPath = readonly (string | number)[];

/** What `loosen` needs from the file, and tells about it. Key paths are spelt as in the file. */
export interface Source {
  /** The value's own characters, where the parser made `7` of `007` or a list of `[draft]`. */
  written(path: KeyPath): string | undefined;
  /** Two keys spell one field and disagree. */
  onTwice(path: KeyPath, earlier: string): void;
  /** An unknown key is one slip of the finger away from a field that is absent. */
  onNearMiss(path: KeyPath, field: string): void;
  /** A list is written as `name: true` and `name: false`, and only what is switched on counts. */
  onSwitches(path: KeyPath): void;
}

type Schema = z.core.$ZodType;
type Shape = z.core.$ZodShape;

const definitionOf = (schema: Schema) => (schema as z.core.$ZodTypes)._zod.def;

/** The schema that first sees the input, below `optional`, `default`, `transform` and the like. */
export function innermost(schema: Schema): Schema {
  const definition = definitionOf(schema);
  if ('innerType' in definition) return innermost(definition.innerType);
  if (definition.type === 'lazy') return innermost(definition.getter());
  return definition.type === 'pipe' ? innermost(definition.in) : schema;
}

/**
 * Rewrites what a person typed into what the schema expects, wherever only one thing can be meant. Schemas
 * therefore stay plain zod, and every collection is equally tolerant.
 */
export function loosen(schema: Schema, value: unknown, source: Source, path: KeyPath = []): unknown {
  const definition = definitionOf(innermost(schema));
  switch (definition.type) {
    case 'object':
      return isGroup(value) ? loosenGroup(definition.shape, value, source, path) : value;
    case 'array':
      return loosenList(definition.element, value, source, path);
    case 'string':
      if (typeof value === 'string' || value === null) return value;
      return source.written(path) ?? (typeof value === 'object' ? value : String(value));
    case 'number':
      return asNumber(value);
    case 'boolean':
      return asBoolean(value);
    case 'enum':
      return asChoice(value, Object.values(definition.entries));
    case 'literal':
      return asChoice(value, definition.values);
    case 'union': {
      const group = definition.options.filter((option) => definitionOf(innermost(option)).type === 'object');
      return group.length === 1 && group[0] ? loosen(group[0], value, source, path) : value;
    }
    default:
      return value;
  }
}

function loosenList(element: Schema, value: unknown, source: Source, path: KeyPath): unknown {
  if (isEmpty(value)) return [];
  const ofNames = definitionOf(innermost(element)).type !== 'object';
  if (!Array.isArray(value)) {
    if (isGroup(value))
      return ofNames ? switchedOn(value, source, path) : [loosen(element, value, source, path)];
    const text = typeof value === 'string' ? value : (source.written(path) ?? String(value));
    return splitList(text).map((name) => loosen(element, name, source, path));
  }
  return value.flatMap((entry, index) =>
    isEmpty(entry) ? [] : [loosen(element, ofNames ? trimmed(entry) : entry, source, [...path, index])],
  );
}

/** OpenCode's agents list their tools this way. */
function switchedOn(group: Record<string, unknown>, source: Source, path: KeyPath): unknown {
  if (!Object.values(group).every((value) => typeof asBoolean(value) === 'boolean')) return group;
  source.onSwitches(path);
  return Object.keys(group).filter((name) => asBoolean(group[name]));
}

const trimmed = (value: unknown) => (typeof value === 'string' ? value.trim() : value);

function loosenGroup(shape: Shape, group: Record<string, unknown>, source: Source, path: KeyPath): unknown {
  const spellings = spellingsOf(shape);
  const values = new Map<string, unknown>();
  const writtenAs = new Map<string, string>();
  const unknown: string[] = [];
  for (const [key, value] of Object.entries(group)) {
    const field = Object.hasOwn(shape, key) ? key : spellings.get(spellingOf(key));
    const schema = field === undefined ? undefined : shape[field];
    if (field === undefined || schema === undefined) {
      unknown.push(key);
      values.set(key, value);
      continue;
    }
    if (isEmpty(value) && meansAbsent(schema, value)) continue;
    const meant = loosen(schema, value, source, [...path, key]);
    const earlier = writtenAs.get(field);
    if (earlier !== undefined && JSON.stringify(values.get(field)) !== JSON.stringify(meant)) {
      source.onTwice([...path, key], earlier);
    }
    writtenAs.set(field, key);
    values.set(field, meant);
  }
  for (const key of unknown) {
    const typed = spellingOf(key);
    for (const [spelling, field] of spellings) {
      if (!values.has(field) && isOneSlipFrom(typed, spelling)) source.onNearMiss([...path, key], field);
    }
  }
  return Object.fromEntries(values);
}

/** An empty list stays a list: `tools:` with nothing after it grants none, where no `tools` grants all. */
function meansAbsent(schema: Schema, value: unknown): boolean {
  if (definitionOf(innermost(schema)).type === 'array') return false;
  return value !== null || !isNullable(schema);
}

function isNullable(schema: Schema): boolean {
  const definition = definitionOf(schema);
  return definition.type === 'nullable' || ('innerType' in definition && isNullable(definition.innerType));
}

const spellingsByShape = new WeakMap<Shape, Map<string, string>>();

function spellingsOf(shape: Shape): Map<string, string> {
  let spellings = spellingsByShape.get(shape);
  if (!spellings) {
    spellings = new Map(Object.keys(shape).map((field) => [spellingOf(field), field]));
    spellingsByShape.set(shape, spellings);
  }
  return spellings;
}

/** One letter added, lost, changed or swapped. Short names are too often one letter from another word. */
function isOneSlipFrom(typed: string, name: string): boolean {
  if (name.length < 5 || Math.abs(typed.length - name.length) > 1) return false;
  let same = 0;
  while (same < name.length && typed[same] === name[same]) same++;
  const [a, b] = [typed.slice(same), name.slice(same)];
  const swapped = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return swapped || a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1);
}
