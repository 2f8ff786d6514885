import { diffArrays } from 'diff';
import type { Entry, SourceNode } from '../tree.ts';
import { getField, isFields, sameValue } from '../values.ts';

/** A new field, or a new item if it has no key. */
export interface Addition {
  key?: string;
  value: unknown;
}

/** An entry that stays, with the value it should have and the new entries next to it. */
export interface Kept {
  entry: Entry;
  value: unknown;
  before: Addition[];
  after: Addition[];
}

export interface Plan {
  kept: Kept[];
  removed: Entry[];
}

/** How a list or map becomes `value` in place. Undefined if none of its entries would stay. */
export function planEntries(node: SourceNode, value: unknown): Plan | undefined {
  const { entries, value: old } = node;
  if (!entries) return undefined;
  const plan: Plan = { kept: [], removed: [] };
  let leading: Addition[] = [];
  const add = (addition: Addition): unknown => (plan.kept.at(-1)?.after ?? leading).push(addition);
  const keep = (entry: Entry, wanted: unknown): void => {
    plan.kept.push({ entry, value: wanted, before: leading, after: [] });
    leading = [];
  };

  if (isFields(old) && isFields(value)) {
    for (const entry of entries) {
      if (Object.hasOwn(value, entry.key)) keep(entry, value[entry.key]);
      else if (Object.hasOwn(old, entry.key)) plan.removed.push(entry);
      else keep(entry, entry.node.value);
    }
    const written = new Set(entries.map(({ key }) => key));
    for (const [key, part] of Object.entries(value)) {
      if (!written.has(key) && !sameValue(getField(old, key), part)) add({ key, value: part });
    }
  } else if (Array.isArray(old) && Array.isArray(value)) {
    for (const [from, to] of alignItems(old, value)) {
      const entry = from === undefined ? undefined : entries[from];
      if (to === undefined) plan.removed.push(...(entry ? [entry] : []));
      else if (entry) keep(entry, value[to]);
      else add({ value: value[to] });
    }
  }
  return plan.kept.length > 0 ? plan : undefined;
}

/** Beyond this many differences, items are paired by position, which keeps the time linear. */
const MAX_DIFFERENCES = 200;

type Pairing = [from: number | undefined, to: number | undefined];

/** Equal items pair up, so each keeps its comment; between them, items change in place. */
function alignItems(old: readonly unknown[], wanted: readonly unknown[]): Pairing[] {
  const asText = (items: readonly unknown[]): string[] => items.map((item) => JSON.stringify(item));
  const parts = diffArrays(asText(old), asText(wanted), { maxEditLength: MAX_DIFFERENCES }) ?? [];
  const pairs: Pairing[] = [];
  let from = 0;
  let to = 0;
  const pairUpTo = (fromEnd: number, toEnd: number): void => {
    while (from < fromEnd || to < toEnd)
      pairs.push([from < fromEnd ? from++ : undefined, to < toEnd ? to++ : undefined]);
  };
  let removed = 0;
  let added = 0;
  for (const part of parts) {
    if (part.removed) removed += part.count;
    else if (part.added) added += part.count;
    else {
      pairUpTo(from + removed, to + added);
      pairUpTo(from + part.count, to + part.count);
      removed = 0;
      added = 0;
    }
  }
  pairUpTo(old.length, wanted.length);
  return pairs;
}
