import { type Finding, named, Unreadable, warn } from './findings.ts';
import { type Fields, sameValue, setField } from './values.ts';

/** How a value is written. JSON has only `flow`, `double` and `plain`; `loose` is not valid YAML. */
export type Style = 'block' | 'flow' | 'plain' | 'single' | 'double' | 'literal' | 'folded' | 'loose';

/** A value and its place in the text. The range leaves out the comment and the line end after it. */
export interface SourceNode {
  value: unknown;
  style: Style;
  start: number;
  end: number;
  /** Absent where the parts have no ranges of their own, as in an alias. */
  entries?: Entry[];
}

/** A field of a map, or an item of a list with its index as the key. */
export interface Entry {
  key: string;
  /** At the key, at the dash, or else at the value. */
  start: number;
  /** Just after the colon or the dash, if there is one. */
  afterMark: number;
  node: SourceNode;
}

/** A key given twice is harmless only when both values agree. */
export function fieldsOf(entries: readonly Entry[], warnings: Finding[]): Fields {
  const fields: Fields = {};
  for (const { key, start, node } of entries) {
    if (!Object.hasOwn(fields, key)) setField(fields, key, node.value);
    else if (sameValue(fields[key], node.value)) {
      warn(warnings, start, 'duplicate-key', `${named(key)} is given twice; remove one`);
    } else {
      throw new Unreadable(
        start,
        'duplicate-key',
        `${named(key)} is given twice with different values; keep one`,
      );
    }
  }
  return fields;
}

const indexes = new WeakMap<SourceNode, Map<string, Entry>>();

/** The entry at the path, or else the nearest one above it. */
export function nearestEntry(root: SourceNode, keyPath: readonly PropertyKey[]): Entry | undefined {
  let found: Entry | undefined;
  for (const key of keyPath) {
    const node = found?.node ?? root;
    const index = indexes.get(node) ?? new Map(node.entries?.map((entry) => [entry.key, entry]));
    indexes.set(node, index);
    const entry = index.get(String(key));
    if (!entry) break;
    found = entry;
  }
  return found;
}
