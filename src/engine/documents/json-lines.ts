import { type Finding, Unreadable, warn } from './findings.ts';
import { readJsonTree, readPlainJson } from './json.ts';
import { MAX_WARNINGS } from './limits.ts';
import { lineFinder } from './lines.ts';

export interface JsonRecord {
  value: unknown;
  line: number;
}

/** A crash can tear a line, so a broken one is skipped with a warning and the others still load. */
export function readRecords(text: string, warnings: Finding[]): JsonRecord[] {
  const listed = readListOfRecords(text);
  if (listed) {
    warn(
      warnings,
      0,
      'records-in-a-list',
      'the records are in one JSON list; write each on a line of its own',
    );
    return listed;
  }
  const records: JsonRecord[] = [];
  let offset = 0;
  for (const [index, row] of text.split('\n').entries()) {
    // Trimming also drops the BOM that joining two files leaves in the middle.
    const json = row.trim();
    // Once nothing more is reported, a file of noise is not worth an exception for each line.
    const skip =
      json === '' || json.startsWith('//') || (warnings.length >= MAX_WARNINGS && !LIKE_JSON.test(json));
    try {
      if (!skip)
        records.push({ value: readPlainJson(json) ?? readJsonTree(json, []).value, line: index + 1 });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      warn(warnings, offset, 'broken-record', `this line is skipped: ${error.message}`);
    }
    offset += row.length + 1;
  }
  return records;
}

/** What an export to ordinary JSON leaves. */
function readListOfRecords(text: string): JsonRecord[] | undefined {
  if (!/^\s*\[\s*\{/.test(text) || readPlainJson(text) === undefined) return undefined;
  const lineAt = lineFinder(text);
  return readJsonTree(text, []).entries?.map(({ start, node }) => ({
    value: node.value,
    line: lineAt(start),
  }));
}

const LIKE_JSON = /^(?:\{\s*(?:".*)?\}|\[.*\]|".*"|-?\d[\d.eE+-]*|true|false|null)$/s;
