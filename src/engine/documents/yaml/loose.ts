import { named, nestedTooDeep, Unreadable, warn } from '../findings.ts';
import { MAX_NESTING } from '../limits.ts';
import type { Entry, SourceNode } from '../tree.ts';
import { chunksOf, joinProse, strayLine } from './chunks.ts';
import { isDescription, isPermission, matchKey } from './keys.ts';
import { type Leaf, readLeaf, readValid } from './loose-leaf.ts';
import { hasContent, isItem, type Row, restOf, rowsOf, withoutTrailer } from './rows.ts';
import { fieldsWithMerges, NotYaml, newContext, readStrict, type YamlContext } from './strict.ts';

/**
 * Reads frontmatter that is not valid YAML. The structure comes from the lines; each value that is
 * valid by itself still follows YAML, so mending one field never changes what another means.
 */
export function readLoose(text: string, from: number, to: number, context: YamlContext): SourceNode {
  return new LooseReader(text, context).map(rowsOf(text, from, to), 1);
}

/** Reading a broken list or map again as text at every level would multiply the time by the depth. */
const MAX_RETRY_DEPTH = 3;

class LooseReader {
  constructor(
    private readonly text: string,
    private readonly context: YamlContext,
  ) {}

  map(rows: readonly Row[], depth: number): SourceNode {
    const chunks =
      depth > 1 ? chunksOf(rows) : joinProse(chunksOf(rows), (from, to) => this.isValid(from, to));
    const entries = chunks.map(({ key, head, rest }): Entry => {
      if (!key.valid) this.warn(head, `${named(key.key)} is read as a key; write ": " after it`);
      return this.entry(key.key, key.key, head, key.length, rest, depth);
    });
    return blockOf(fieldsWithMerges(entries, this.context), entries);
  }

  private isValid(from: Row, to: Row): boolean {
    const source = this.text.slice(from.start - from.indent, to.end);
    return !(readStrict(source, from.start - from.indent, newContext()) instanceof NotYaml);
  }

  private list(owner: string, rows: readonly Row[], depth: number): SourceNode {
    const items: { head: Row; rest: Row[] }[] = [];
    const indent = rows.find(hasContent)?.indent ?? 0;
    for (const row of rows) {
      if (row.indent <= indent && isItem(row)) items.push({ head: row, rest: [] });
      else if (row.indent <= indent && hasContent(row)) throw strayLine(row);
      else items.at(-1)?.rest.push(row);
    }
    const entries = items.map(({ head, rest }, index) =>
      this.entry(String(index), owner, head, 1, rest, depth),
    );
    return blockOf(
      entries.map(({ node }) => node.value),
      entries,
    );
  }

  /** `owner` is the nearest key, which tells how much doubt the value may leave. */
  private entry(
    key: string,
    owner: string,
    head: Row,
    markLength: number,
    below: Row[],
    depth: number,
  ): Entry {
    if (head.oddIndent) this.warn(head, 'YAML allows only plain spaces as indentation; replace the others');
    const leaf: Leaf = {
      key: owner,
      indent: head.indent,
      afterMark: head.start + markLength,
      first: restOf(head, markLength),
      rest: withoutTrailer(below, head.indent),
    };
    // Only at the top, or a fault far in would have its text parsed again at every level.
    const valid =
      depth === 1 && !hasContent(leaf.first) ? readValid(this.text, leaf, this.context) : undefined;
    const node =
      valid ?? this.nested(leaf, isItem(head), depth + 1) ?? readLeaf(this.text, leaf, this.context);
    return { key, start: head.start, afterMark: leaf.afterMark, node };
  }

  private nested({ key, indent, first, rest }: Leaf, inList: boolean, depth: number): SourceNode | undefined {
    if (isDescription(key) || (hasContent(first) && !inList)) return undefined;
    const rows = [first, ...rest];
    const top = rows.find(hasContent);
    if (!top || !(isItem(top) || (top.indent > indent && matchKey(top.text)?.valid))) return undefined;
    if (depth > MAX_NESTING) throw nestedTooDeep(top.start);
    const warned = this.context.warnings.length;
    try {
      return isItem(top) ? this.list(key, rows, depth) : this.map(rows, depth);
    } catch (error) {
      // What only began like a list or a map may still be text.
      if (!(error instanceof Unreadable) || error.code !== 'stray-line' || isPermission(key)) throw error;
      if (depth > MAX_RETRY_DEPTH) throw error;
      this.context.warnings.length = warned;
      return undefined;
    }
  }

  private warn(row: Row, message: string): void {
    warn(this.context.warnings, row.start, 'loose-yaml', message);
  }
}

function blockOf(value: unknown, entries: Entry[]): SourceNode {
  return {
    value,
    style: 'block',
    start: entries[0]?.start ?? 0,
    end: entries.at(-1)?.node.end ?? 0,
    entries,
  };
}
