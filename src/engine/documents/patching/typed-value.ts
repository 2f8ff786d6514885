import { Unreadable } from '../findings.ts';
import { readPlainJson } from '../json.ts';
import type { SourceNode } from '../tree.ts';
import { NotYaml, newContext, readStrict } from '../yaml/strict.ts';

/**
 * The value meant by what a user typed after `key=`. Only what can be written back as typed is
 * taken for a number, a boolean or null, so `007`, `1.10` and `12:30` stay text, in a list too.
 */
export function parseValue(typed: string): unknown {
  const text = typed.trim();
  if (!/^[[{]/.test(text)) return scalarOf(typed);
  const json = readPlainJson(text);
  if (json !== undefined) return json;
  if (/^\[\[[^[\]]*\]\]$/.test(text)) return typed;
  try {
    const node = readStrict(text, 0, newContext());
    if (node instanceof NotYaml || node.style !== 'flow' || node.end < text.length) return typed;
    return isPlaceholder(node) ? typed : typedValue(node, text);
  } catch (error) {
    if (error instanceof Unreadable) return typed;
    throw error;
  }
}

function scalarOf(typed: string): unknown {
  if (typed === 'true' || typed === 'false') return typed === 'true';
  if (typed === 'null') return null;
  return /^-?\d/.test(typed) && String(Number(typed)) === typed ? Number(typed) : typed;
}

/** `{name}` is a map only to YAML. */
function isPlaceholder({ entries = [] }: SourceNode): boolean {
  return entries.some(({ node }) => node.start === node.end);
}

function typedValue({ value, style, start, end, entries }: SourceNode, text: string): unknown {
  if (!entries) return style === 'plain' ? scalarOf(text.slice(start, end)) : value;
  const parts = entries.map(({ key, node }) => [key, typedValue(node, text)] as const);
  return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}
