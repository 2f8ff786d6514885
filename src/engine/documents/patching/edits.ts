import { CrewfoldError, messageOf } from '../../errors.ts';
import { MAX_NESTING } from '../limits.ts';
import { type Fields, getField, isFields, setField } from '../values.ts';

export interface FieldEdit {
  /** A path through maps, and through lists by index. */
  key: readonly string[];
  /** `undefined` deletes the field. */
  value: unknown;
}

/** The fields as they should read after the edits, taken in order. */
export function applyEdits(fields: Fields, edits: readonly FieldEdit[]): Fields {
  const result = structuredClone(fields);
  for (const edit of edits) applyEdit(result, edit);
  return result;
}

function applyEdit(fields: Fields, { key: path, value }: FieldEdit): void {
  const impossible = (reason: string): CrewfoldError =>
    new CrewfoldError('usage', 'impossible-edit', `Cannot set ${path.join('.') || 'a field'}: ${reason}.`);
  if (path.length === 0) throw impossible('it has no key');
  if (path.length > MAX_NESTING) throw impossible(`it is nested more than ${MAX_NESTING} deep`);

  let parent: unknown = fields;
  for (const [depth, key] of path.entries()) {
    const last = depth === path.length - 1;
    const above = path.slice(0, depth).join('.');
    if (Array.isArray(parent)) {
      const index = /^\d+$/.test(key) ? Number(key) : Number.POSITIVE_INFINITY;
      if (value === undefined && index >= parent.length) return;
      if (index > parent.length)
        throw impossible(`${above} is a list; use an index from 0 to ${parent.length}`);
      if (last) parent.splice(index, 1, ...(value === undefined ? [] : [plainData(value, impossible)]));
      else if (value !== undefined) parent[index] ??= {};
      parent = parent[index];
    } else if (isFields(parent)) {
      if (last && value === undefined) delete parent[key];
      else if (last) setField(parent, key, plainData(value, impossible));
      else if (value !== undefined) setField(parent, key, getField(parent, key) ?? {});
      parent = getField(parent, key);
    } else if (value === undefined) return;
    else throw impossible(`${above} holds a single value and no fields; replace or delete it first`);
  }
}

/** What JSON would keep of a value: a date becomes its ISO text, and undefined fields go. */
function plainData(value: unknown, impossible: (reason: string) => CrewfoldError): unknown {
  const refuseNonFinite = (_key: string, part: unknown): unknown => {
    if (typeof part === 'number' && !Number.isFinite(part))
      throw new RangeError(`${part} is not a finite number`);
    return part;
  };
  try {
    return JSON.parse(JSON.stringify(value, refuseNonFinite));
  } catch (error) {
    throw impossible(`the value is not plain data (${messageOf(error).split('\n')[0]})`);
  }
}
