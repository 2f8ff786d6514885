import micromatch from 'micromatch';
import type { z } from 'zod';
import type { Problem } from '../diagnostic.ts';

export type Fields = Record<string, unknown>;

export interface Item {
  readonly id: string;
  readonly path: string;
}

/** A problem that is placed at a field's line, or at the body if it names no field. */
export interface Finding extends Omit<Problem, 'line'> {
  field?: string;
}

declare const itemType: unique symbol;

/** A kind of file. Made by `defineCollection`. */
export interface Collection<T extends Item = Item> {
  readonly glob: string;
  readonly schema: z.ZodType;
  /** The weight of each searched field, or `undefined` to search them all. */
  readonly search: Readonly<Record<string, number>> | undefined;
  readonly lenient: readonly string[];
  readonly text: string | undefined;
  /** Everything that was declared, so that a cache can tell whether it was made under the same rules. */
  readonly definition: object;
  /** Letter case is ignored unless `exactly` is set. */
  matches(path: string, exactly?: boolean): boolean;
  idOf(path: string): string;
  derive(item: Item): object;
  check(item: Item): Finding[];
  readonly [itemType]?: T;
}

export type ItemOf<C> = C extends Collection<infer T> ? T : never;

type Without<T, K> = { [P in keyof T as P extends K ? never : P]: T[P] };
type Flat<T> = { readonly [P in keyof T]: T[P] };
type BodyKey<Text extends string> = [Text] extends [never] ? 'body' : Text;

/** A file as an item: its fields, with the body of a Markdown file, or the records of a JSON-lines file. */
type Read<Glob extends string, F, Text extends string> = Item &
  (Glob extends `${string}.jsonl`
    ? { records: F[] }
    : Glob extends `${string}.${'md' | 'markdown'}`
      ? Without<F, keyof Item | BodyKey<Text>> & Record<BodyKey<Text>, string>
      : Without<F, keyof Item>);

type Name<T> = Extract<keyof T, string> | (string & {});

export interface Definition<Glob extends string, Schema extends z.ZodType, Text extends string, Derived> {
  /** Which files belong, in any letter case. A file belongs to the first collection that matches it. */
  glob: Glob;
  /** The frontmatter, the JSON object, or each JSON line. Values are read as people type them. */
  schema: Schema;
  /** The fields to search, or each one's weight as a whole number. By default, all of them. */
  search?: readonly Name<z.output<Schema>>[] | Readonly<Record<string, number>>;
  /** By default the path below the glob's fixed part, less the extension, or less a fixed file name. */
  id?: (path: string) => string;
  /** Optional fields where a bad value is left out with a warning, and the rest of the file still counts. */
  lenient?: readonly Extract<keyof z.output<Schema>, string>[];
  /** Gives the body, trimmed, under this name instead of `body`. */
  text?: Text;
  /** Fields that follow from the path or from other fields. */
  derive?: (item: Read<Glob, z.output<Schema>, NoInfer<Text>>) => Derived;
  /** Rules that span several fields. */
  check?: (item: Read<Glob, z.output<Schema>, NoInfer<Text>>) => Finding[];
  /** Change it when a function above starts to answer differently though its own source is the same. */
  version?: string | number;
}

export function defineCollection<
  const Glob extends string,
  Schema extends z.ZodType,
  const Text extends string = never,
  Derived extends object = Record<never, never>,
>(
  definition: Definition<Glob, Schema, Text, Derived>,
): Collection<Item & Flat<Read<Glob, z.output<Schema>, Text> & Derived>> {
  type Typed = Read<Glob, z.output<Schema>, Text>;
  const { glob, schema, search, lenient = [], text } = definition;
  const inAnyCase = micromatch.makeRe(glob, { nocase: true });
  const inItsCase = micromatch.makeRe(glob);
  return {
    glob,
    schema,
    search: isList(search) ? Object.fromEntries(search.map((field) => [field, 1])) : search,
    lenient,
    text,
    definition,
    matches: (path, exactly) => (exactly ? inItsCase : inAnyCase).test(path),
    idOf: definition.id ?? defaultId(glob),
    derive: (item) => definition.derive?.(item as Typed) ?? {},
    check: (item) => definition.check?.(item as Typed) ?? [],
  };
}

const isList = (value: unknown): value is readonly string[] => Array.isArray(value);

function defaultId(glob: string): (path: string) => string {
  const parts = glob.split('/');
  const isPattern = (part: string) => micromatch.scan(part).isGlob;
  const firstPattern = parts.findIndex(isPattern);
  const namedByFolder = firstPattern >= 0 && !isPattern(parts.at(-1) ?? '');
  return (path) => {
    const below = path.split('/').slice(firstPattern);
    if (namedByFolder && below.length > 1) return below.slice(0, -1).join('/');
    return below.join('/').replace(/\.[^./]+$/, '');
  };
}
