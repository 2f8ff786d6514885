import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  type Pair,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { type Finding, nestedTooDeep, Unreadable, warn } from '../findings.ts';
import { MAX_ALIAS_EXPANSION, MAX_NESTING } from '../limits.ts';
import { type Entry, fieldsOf, type SourceNode, type Style } from '../tree.ts';
import { isFields, setField } from '../values.ts';
import { PERMISSION_LINE } from './keys.ts';

/** What the parts of one file's frontmatter share while it is read. */
export interface YamlContext {
  warnings: Finding[];
  anchors: Map<string, unknown>;
  /** Counts towards `MAX_ALIAS_EXPANSION`. */
  expanded: number;
}

export const newContext = (): YamlContext => ({ warnings: [], anchors: new Map(), expanded: 0 });

/** Why a piece of text is not valid YAML. Unlike `Unreadable`, it leaves room for a loose reading. */
export class NotYaml {
  constructor(
    readonly offset: number,
    readonly tooDeep = false,
  ) {}
}

/** Reads valid YAML by the core schema. `shift` is added to every offset. */
export function readStrict(source: string, shift: number, context: YamlContext): SourceNode | NotYaml {
  const warned = context.warnings.length;
  try {
    return new Converter(source, shift, context).node(compose(source, shift), 0, 0);
  } catch (error) {
    if (!(error instanceof NotYaml)) throw error;
    context.warnings.length = warned;
    return error;
  }
}

// Repeated keys are found in `fieldsOf`, since the parser's own check is quadratic.
const OPTIONS = {
  schema: 'core',
  uniqueKeys: false,
  resolveKnownTags: false,
  keepSourceTokens: true,
} as const;

function compose(source: string, shift: number): ParsedNode | null {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(source)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw new NotYaml(shift + token.offset);
      tokens.push(token);
    }
    // The composer recurses, so depth is checked before it runs. The stack also holds the document and a scalar.
    if (parser.stack.length > MAX_NESTING + 2) throw new NotYaml(shift + parser.offset, true);
  }
  const [document, second] = new Composer(OPTIONS).compose([...tokens, ...parser.end()]);
  const fault = document?.errors[0]?.pos[0] ?? document?.warnings[0]?.pos[0] ?? second?.range[0];
  if (fault !== undefined) throw new NotYaml(shift + fault);
  return document?.contents ?? null;
}

const STYLES: Record<Scalar.Type, Style> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
};

export const SMART_QUOTED = /^(?:[“„”]([^“„”]*)[”“]|‘([^‘]*)’)$/;

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

class Converter {
  constructor(
    private readonly source: string,
    private readonly shift: number,
    private readonly context: YamlContext,
  ) {}

  /** An absent or empty value is placed at `emptyAt`. */
  node(parsed: ParsedNode | null, emptyAt: number, depth: number): SourceNode {
    if (parsed === null) return this.placed(null, 'plain', emptyAt, emptyAt);
    const [start, end] = parsed.range;
    if (isAlias(parsed)) return this.placed(this.resolve(parsed.source, start, depth), 'plain', start, end);
    if (!isScalar(parsed) && depth >= MAX_NESTING) throw nestedTooDeep(this.shift + start);
    const node = isScalar(parsed) ? this.scalar(parsed, emptyAt) : this.collection(parsed, depth + 1);
    // An anchor counts only once its value is whole, so no value can hold itself.
    if (parsed.anchor) this.context.anchors.set(parsed.anchor, node.value);
    return node;
  }

  private placed(value: unknown, style: Style, start: number, end: number): SourceNode {
    return { value, style, start: this.shift + start, end: this.shift + end };
  }

  private scalar(parsed: Scalar.Parsed, emptyAt: number): SourceNode {
    const [start, end] = parsed.range;
    if (start === end) return this.placed(parsed.value, 'plain', emptyAt, emptyAt);
    const style = STYLES[parsed.type ?? 'PLAIN'];
    const written = this.source.slice(start, end);
    if (style === 'literal' || style === 'folded') {
      const last = written.indexOf('\n', written.trimEnd().length);
      return this.placed(parsed.value, style, start, last === -1 ? end : start + last);
    }
    if (style !== 'plain' || typeof parsed.value !== 'string')
      return this.placed(parsed.value, style, start, end);
    // YAML would fold an indented `tools:Read` into the text above it.
    if (written.includes('\n') && PERMISSION_LINE.test(written.slice(written.indexOf('\n')))) {
      throw new NotYaml(this.shift + start);
    }
    const smart = SMART_QUOTED.exec(parsed.value);
    if (!smart) return this.placed(parsed.value, style, start, end);
    warn(
      this.context.warnings,
      this.shift + start,
      'loose-yaml',
      'curly quotes are read as quotes; use straight ones',
    );
    return this.placed(smart[1] ?? smart[2], 'double', start, end);
  }

  private collection(parsed: YAMLMap.Parsed | YAMLSeq.Parsed, depth: number): SourceNode {
    const entries = isMap(parsed)
      ? parsed.items.map((pair) => this.field(pair, depth))
      : this.items(parsed, depth);
    const value = isSeq(parsed)
      ? entries.map(({ node }) => node.value)
      : fieldsWithMerges(entries, this.context);
    const node = this.placed(value, parsed.flow ? 'flow' : 'block', parsed.range[0], parsed.range[1]);
    if (!parsed.flow) node.end = entries.at(-1)?.node.end ?? node.end;
    node.entries = entries;
    return node;
  }

  private field(pair: ParsedPair, depth: number): Entry {
    const { key } = pair;
    // `{{name}}` and `description:Use when: …` are valid YAML only by accident.
    if (
      !isScalar(key) ||
      (key.type === 'PLAIN' && /^[A-Za-z][\w-]*(?:：|:(?!\/\/).*\s)|^“/.test(key.source))
    ) {
      throw new NotYaml(this.shift + key.range[0]);
    }
    const colon = pair.srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
    const afterMark = colon ? colon.offset + 1 : key.range[1];
    return {
      key: key.source,
      start: this.shift + key.range[0],
      afterMark: this.shift + afterMark,
      node: this.node(pair.value, afterMark, depth),
    };
  }

  private items(list: YAMLSeq.Parsed, depth: number): Entry[] {
    const tokens = list.srcToken?.type === 'block-seq' ? list.srcToken.items : [];
    const dashes = tokens.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'));
    return list.items.map((item, index) => {
      if (isPair(item)) throw new NotYaml(this.shift + list.range[0]);
      const start = dashes[index]?.offset ?? item.range[0];
      const afterMark = dashes[index] ? start + 1 : start;
      const node = this.node(item, afterMark, depth);
      return { key: String(index), start: this.shift + start, afterMark: this.shift + afterMark, node };
    });
  }

  private resolve(anchor: string, offset: number, depth: number): unknown {
    if (!this.context.anchors.has(anchor)) throw new NotYaml(this.shift + offset);
    const value = this.context.anchors.get(anchor);
    this.charge(value, this.shift + offset, depth);
    return structuredClone(value);
  }

  private charge(value: unknown, offset: number, depth: number): void {
    this.context.expanded += typeof value === 'string' ? value.length + 1 : 1;
    if (this.context.expanded > MAX_ALIAS_EXPANSION) {
      const message = `aliases stand for more than ${MAX_ALIAS_EXPANSION} values and characters; use fewer`;
      throw new Unreadable(offset, 'too-many-aliases', message);
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth >= MAX_NESTING) throw nestedTooDeep(offset);
    for (const [key, part] of Object.entries(value)) {
      if (!Array.isArray(value)) this.context.expanded += key.length;
      this.charge(part, offset, depth + 1);
    }
  }
}

/** Follows `<<: *defaults`. It is not in the core schema, but ignoring it could drop a permission. */
export function fieldsWithMerges(entries: readonly Entry[], context: YamlContext): unknown {
  const fields = fieldsOf(entries, context.warnings);
  const unquoted = entries.some(
    ({ key, start, afterMark }) => key === '<<' && afterMark - start < '"<<":'.length,
  );
  const merged = unquoted ? [fields['<<']].flat() : [];
  if (merged.length === 0 || !merged.every(isFields)) return fields;
  delete fields['<<'];
  for (const [key, value] of merged.flatMap((defaults) => Object.entries(defaults))) {
    if (!Object.hasOwn(fields, key)) setField(fields, key, value);
  }
  return fields;
}
