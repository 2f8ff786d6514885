import { stripComments } from 'jsonc-parser';
import { lineStart } from '../lines.ts';
import { insertion, type Splice } from '../splice.ts';
import type { Entry, SourceNode } from '../tree.ts';
import { isFields, sameValue } from '../values.ts';
import { removeEntry, spliceFlow } from './flow.ts';
import { type Addition, planEntries } from './plan.ts';

/** The splices that make a JSON text read as `fields`. */
export function spliceJson(text: string, root: SourceNode, fields: unknown): Splice[] {
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
  const first = root.entries?.[0];
  const oneLine = first !== undefined && !text.slice(root.start, root.end).includes('\n');
  const step = (first && indentAt(first.start)) || '  ';
  const colon = first && !/\s/.test(text.charAt(first.afterMark)) ? ':' : ': ';

  const write = (value: unknown, indent: string | undefined): string => {
    if (indent !== undefined) return JSON.stringify(value, null, step).replaceAll('\n', `\n${indent}`);
    if (colon === ':') return JSON.stringify(value);
    return JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  };
  const writeEntry = ({ key, value }: Addition, _beside: Entry, indent: string | undefined): string =>
    (key === undefined ? '' : JSON.stringify(key) + colon) + write(value, indent);

  const change = (node: SourceNode, value: unknown): Splice[] => {
    if (sameValue(node.value, value)) return [];
    const plan = planEntries(node, value);
    if (plan && node.entries) {
      return [
        ...plan.kept.flatMap(({ entry, value: wanted }) => change(entry.node, wanted)),
        ...spliceFlow(text, node.entries, plan, writeEntry, colon === ':'),
      ];
    }
    const old = text.slice(node.start, node.end);
    const inline =
      oneLine || typeof value !== 'object' || (Boolean(node.entries?.length) && !old.includes('\n'));
    const written = write(value, inline ? undefined : indentAt(node.start));
    const sameKind = isFields(node.value) ? isFields(value) : Array.isArray(value);
    // Comments between the brackets stay, below what is added.
    if (node.entries && sameKind && stripComments(old) !== old) {
      const removals = node.entries.map((entry) => removeEntry(text, entry, false));
      return [insertion(node.start + 1, written.slice(1, -1).trimEnd()), ...removals];
    }
    return [{ start: node.start, end: node.end, text: written }];
  };
  return change(root, fields);
}
