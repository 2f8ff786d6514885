import { lineEnd, lineStart } from '../lines.ts';
import { insertion, removal, type Splice } from '../splice.ts';
import type { Entry, SourceNode, Style } from '../tree.ts';
import { type Fields, isFields, sameValue } from '../values.ts';
import { isLabel } from '../yaml/keys.ts';
import { writeField, writeInline, writeItem, writeKey, writeValue } from '../yaml/write.ts';
import { spliceFlow } from './flow.ts';
import { type Addition, type Plan, planEntries } from './plan.ts';

/** Works out the splices that make frontmatter read as other fields. */
export class YamlSplicer {
  /** The file's own step of indentation. */
  private readonly step: string;

  constructor(
    private readonly text: string,
    private readonly root: SourceNode,
    /** Writes each new value on one line, which no neighbouring line can run into. */
    private readonly oneLine: boolean,
  ) {
    const nested = root.entries?.find(({ node }) => node.style === 'block' && isFields(node.value));
    const width = nested ? this.indentAt(nested.node.start).length - this.indentAt(nested.start).length : 2;
    this.step = ' '.repeat(Math.max(width, 2));
  }

  /** `end` is where the closing fence starts. */
  splices(fields: Fields, end: number): Splice[] {
    const { root } = this;
    const plan = planEntries(root, fields);
    if (plan) return this.changeEntries(root, plan);
    if (root.style === 'flow')
      return [{ start: root.start, end: root.end, text: writeInline(fields, 'flow', true) }];
    const added = Object.entries(fields).map(([key, value]) => `${this.writeEntry({ key, value }, '')}\n`);
    return [...(root.entries ?? []).map((entry) => this.removeLines(entry)), insertion(end, added.join(''))];
  }

  private change(entry: Entry, value: unknown, inFlow: boolean): Splice[] {
    const { node } = entry;
    if (sameValue(node.value, value)) return [];
    const plan = planEntries(node, value);
    if (plan) return this.changeEntries(node, plan);
    if (!inFlow) return this.replace(entry, value);
    const lead = node.start === node.end ? (this.text[node.start - 1] === ':' ? ' ' : ': ') : '';
    return [{ start: node.start, end: node.end, text: lead + writeInline(value, node.style, true) }];
  }

  private changeEntries(node: SourceNode, plan: Plan): Splice[] {
    const inFlow = node.style === 'flow';
    const changes = plan.kept.flatMap(({ entry, value }) => this.change(entry, value, inFlow));
    if (inFlow) {
      const write = ({ key, value }: Addition, beside: Entry): string =>
        (key === undefined ? '' : `${writeKey(key)}: `) + writeInline(value, beside.node.style, true);
      return [...changes, ...spliceFlow(this.text, node.entries ?? [], plan, write)];
    }
    const additions = plan.kept.flatMap(({ entry, before, after }) => {
      if (before.length + after.length === 0) return [];
      const indent = this.indentAt(entry.start);
      const write = (addition: Addition): string => this.writeEntry(addition, indent, entry.node.style);
      return [
        insertion(entry.start, before.map((item) => `${write(item)}\n${indent}`).join('')),
        insertion(this.endOfLines(entry.node) + 1, after.map((item) => `${indent}${write(item)}\n`).join('')),
      ];
    });
    return [...changes, ...additions, ...this.removeEntries(plan)];
  }

  private removeEntries({ kept, removed }: Plan): Splice[] {
    const [first] = removed;
    const next = kept[0]?.entry.start;
    if (!first || next === undefined || this.startsLine(first.start))
      return removed.map((entry) => this.removeLines(entry));
    // It shares its line with a dash, so the first entry that stays moves up.
    const later = removed.filter(({ start }) => start > next);
    return [removal(first.start, next), ...later.map((entry) => this.removeLines(entry))];
  }

  private writeEntry({ key, value }: Addition, indent: string, beside?: Style): string {
    const style = this.oneLine ? 'flow' : undefined;
    if (key === undefined)
      return writeItem(
        value,
        indent,
        style ?? (beside === 'single' || beside === 'double' ? beside : undefined),
      );
    // After loose prose, a bare `Author:` would be read as more of it.
    const written = this.oneLine && isLabel(key) ? writeInline(key, 'double', true) : writeKey(key);
    return writeField(written, value, indent, this.step, style);
  }

  /** Replaces a whole value. What is on the key's line and what is below change apart, around the comment. */
  private replace(entry: Entry, value: unknown): Splice[] {
    const { text } = this;
    const { node, afterMark } = entry;
    const keyLineEnd = lineEnd(text, afterMark);
    const isBlockText = node.style === 'literal' || node.style === 'folded';
    const startsBelow = node.start > keyLineEnd;
    const keptIndent = isBlockText ? /\n( +)\S/.exec(text.slice(node.start, node.end))?.[1] : undefined;
    const isItem = text[afterMark - 1] === '-';
    const indent = keptIndent ?? this.indentAt(entry.start) + (isItem ? '  ' : this.step);
    const { head, tail } = writeValue(value, indent, this.oneLine ? 'flow' : node.style);

    if (startsBelow && node.style !== 'block' && !isBlockText && tail === '') {
      const lead = node.style === 'loose' && this.indentAt(node.start) === '' ? indent : '';
      return [{ start: node.start, end: node.end, text: lead + head }];
    }
    if (isItem && head === '' && !startsBelow && node.start < node.end && !isBlockText) {
      return [{ start: node.start, end: node.end, text: tail.trimStart() }];
    }
    let { start, end } = node;
    if (startsBelow) {
      start = afterMark + (/^(?:\s+[&!]\S*)*/.exec(text.slice(afterMark, keyLineEnd))?.[0].length ?? 0);
      end = start;
    } else if (isBlockText) end = start + text.slice(start, keyLineEnd + 1).search(/\s/);
    const linesEnd = this.endOfLines(node);
    // Entries go one by one, so that the comments between them stay.
    const below =
      startsBelow && node.style === 'block' && node.entries
        ? [insertion(keyLineEnd, tail), ...node.entries.map((old) => this.removeLines(old))]
        : [{ start: startsBelow || isBlockText ? keyLineEnd : linesEnd, end: linesEnd, text: tail }];

    if (head === '') while (text[start - 1] === ' ') start--;
    const spaced = head === '' || /[ \t]/.test(text.charAt(start - 1)) ? head : ` ${head}`;
    const colon = text[afterMark - 1] === '：' ? [{ start: afterMark - 1, end: afterMark, text: ':' }] : [];
    return [...colon, { start, end, text: spaced }, ...below];
  }

  private removeLines(entry: Entry): Splice {
    return removal(lineStart(this.text, entry.start), this.endOfLines(entry.node) + 1);
  }

  private endOfLines(node: SourceNode): number {
    return lineEnd(this.text, node.end);
  }

  private startsLine(offset: number): boolean {
    return this.text.slice(lineStart(this.text, offset), offset).trim() === '';
  }

  /** What puts another line in the same column. */
  private indentAt(offset: number): string {
    return this.text.slice(lineStart(this.text, offset), offset).replace(/\S/g, ' ');
  }
}
