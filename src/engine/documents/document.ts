import type { Problem } from '../diagnostic.ts';
import { noteConflictMarkers, refuseConflictMarkers } from './conflict-markers.ts';
import { type Finding, Unreadable } from './findings.ts';
import { findFrontmatter } from './frontmatter.ts';
import { readJsonTree, readPlainJson } from './json.ts';
import { type JsonRecord, readRecords } from './json-lines.ts';
import { lineEnd, lineFinder, normalize } from './lines.ts';
import { nearestEntry, type SourceNode } from './tree.ts';
import { type Fields, isFields } from './values.ts';
import { readQuickFields } from './yaml/quick.ts';
import { readYamlTree } from './yaml/read.ts';

export type Format = 'markdown' | 'json' | 'jsonl';

export interface Document {
  fields: Record<string, unknown>;
  /** Has LF line ends and no BOM, whatever the file has. Empty for JSON. */
  body: string;
  bodyLine: number;
  /** The lines of a JSON lines file that could be read. */
  records: JsonRecord[];
  /** With an error among them the file cannot be read, and fields, body and records are empty. */
  problems: Problem[];
  /** The line of a field; failing that, of the nearest field above it in the path, or 1. */
  lineOf(keyPath: readonly PropertyKey[]): number;
}

export function formatOf(path: string): Format | undefined {
  if (/\.(?:md|markdown)$/i.test(path)) return 'markdown';
  if (/\.json$/i.test(path)) return 'json';
  return /\.jsonl$/i.test(path) ? 'jsonl' : undefined;
}

/** Bad content never throws: it is in `problems`. */
export function readDocument(text: string, format: Format): Document {
  const source = normalize(text);
  const lineAt = lineFinder(source);
  const problemOf = ({ offset, code, message }: Finding, severity: Problem['severity']): Problem => ({
    line: lineAt(offset),
    severity,
    code,
    message,
  });

  const warnings: Finding[] = [];
  let content: Content = {};
  let problems: Problem[];
  try {
    content = READERS[format](source, warnings);
    problems = warnings.map((warning) => problemOf(warning, 'warning'));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    problems = [problemOf(error, 'error')];
  }

  const { fields = {}, records = [], bodyStart, tree } = content;
  let root: SourceNode | undefined;
  return {
    fields,
    body: bodyStart === undefined ? '' : source.slice(bodyStart),
    bodyLine: lineAt(bodyStart ?? 0),
    records,
    problems,
    lineOf(keyPath) {
      root ??= tree?.();
      return lineAt((root && nearestEntry(root, keyPath)?.start) ?? 0);
    },
  };
}

interface Content {
  fields?: Fields;
  bodyStart?: number;
  records?: JsonRecord[];
  /** Positions cost more than values, and few callers ask for them. */
  tree?: () => SourceNode;
}

const READERS: Record<Format, (source: string, warnings: Finding[]) => Content> = {
  markdown: readMarkdown,
  json: readJson,
  jsonl: (source, warnings) => ({ records: readRecords(source, warnings) }),
};

function readMarkdown(source: string, warnings: Finding[]): Content {
  refuseConflictMarkers(source, lineEnd(source, 0));
  const { from = 0, to = 0, bodyStart = 0 } = findFrontmatter(source) ?? {};
  const fields = readQuickFields(source.slice(from, to));
  if (!fields) refuseConflictMarkers(source, to);
  const content = fields
    ? { fields, tree: () => readYamlTree(source, from, to, []) }
    : contentOf(readYamlTree(source, from, to, warnings));
  noteConflictMarkers(source, bodyStart, warnings);
  return { ...content, bodyStart };
}

function readJson(source: string, warnings: Finding[]): Content {
  const fields = readPlainJson(source);
  if (isFields(fields)) return { fields, tree: () => readJsonTree(source, []) };
  refuseConflictMarkers(source, source.length);
  return contentOf(readJsonTree(source, warnings));
}

function contentOf(root: SourceNode): Content {
  if (isFields(root.value)) return { fields: root.value, tree: () => root };
  throw new Unreadable(
    root.start,
    'not-an-object',
    'the file must hold one object, such as {"key": "value"}',
  );
}
