import { type Finding, Unreadable, warn } from '../findings.ts';
import type { SourceNode } from '../tree.ts';
import { isFields } from '../values.ts';
import { ambiguousField } from './chunks.ts';
import { isDescription, isPermission } from './keys.ts';
import { readLoose } from './loose.ts';
import { NotYaml, newContext, readStrict } from './strict.ts';

/** The map between two offsets: by YAML if it is valid, else as its author meant it. Throws `Unreadable`. */
export function readYamlTree(text: string, from: number, to: number, warnings: Finding[]): SourceNode {
  const strict = readIfValid(text.slice(from, to), from, warnings);
  const root = strict instanceof NotYaml ? readInvalid(text, from, to, strict, warnings) : strict;
  refuseSwallowedPermission(text, root);
  return root;
}

function readInvalid(
  text: string,
  from: number,
  to: number,
  fault: NotYaml,
  warnings: Finding[],
): SourceNode {
  const context = newContext();
  const root = readLoose(text, from, to, context);
  if (context.warnings.length === 0) {
    warn(warnings, fault.offset, 'loose-yaml', 'this is not valid YAML; check the indentation and the colon');
  }
  warnings.push(...context.warnings);
  refuseSwallowedBody(text, root, to);
  return root;
}

function readIfValid(source: string, from: number, warnings: Finding[]): SourceNode | NotYaml {
  const context = newContext();
  try {
    const root = readStrict(source, from, context);
    if (root instanceof NotYaml) return root;
    if (root.value === null) return { value: {}, style: 'block', start: from, end: from, entries: [] };
    if (!isFields(root.value)) return new NotYaml(from);
    warnings.push(...context.warnings);
    return root;
  } catch (error) {
    // Repeated `user:` lines may be a dialogue in a description. The loose reading tells, or fails the same way.
    if (error instanceof Unreadable && /^user:/m.test(source)) return new NotYaml(error.offset);
    throw error;
  }
}

/** With the closing fence forgotten, a rule further down takes its place, and the last field eats the body. */
function refuseSwallowedBody(text: string, root: SourceNode, to: number): void {
  const last = root.entries?.at(-1)?.node;
  if (last?.style !== 'loose' || !text.startsWith('\n\n', to - 2)) return;
  const written = text.slice(last.start, last.end);
  const paragraph = written.search(/\n\n\S/);
  if (paragraph === -1 || written.trimEnd().endsWith('>')) return;
  const message =
    'the body seems to start here, inside the frontmatter; put a --- line above it, or indent it';
  throw new Unreadable(last.start + paragraph + 2, 'unclosed-frontmatter', message);
}

/** One indent too many makes `tools: Read` a valid line of `description: |`, and the agent would get every tool. */
function refuseSwallowedPermission(text: string, { entries = [] }: SourceNode): void {
  const node = entries.find(({ key }) => isDescription(key))?.node;
  if (typeof node?.value !== 'string') return;
  for (const line of text
    .slice(node.start, node.end)
    .matchAll(/\n {1,4}([a-z][\w-]*): *(?:[A-Z[*]|\n +- )/g)) {
    const key = line[1] ?? '';
    if (!isPermission(key)) continue;
    if (entries.some((entry) => isPermission(entry.key))) return;
    throw ambiguousField(node.start + line.index + 1, key);
  }
}
