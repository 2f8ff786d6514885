import { splitFrontmatter } from '../../../engine/documents/frontmatter.ts';

const PLAIN_VALUE = /^([ \t]*(?:- +|[\p{L}\p{N}_][^:\r\n]*: +))([^\s"'[{|>&*!][^\r\n]*?)[ \t]*$/gmu;
const NUMBER = /^[-+]?(?:0[xo])?[\d.]+(?:e[-+]?\d+)?$/i;

/**
 * Quotes the values that YAML would change, before they are written anew: `02134`, `+49301234`, `1.10`. With `hashes`,
 * also `#friend` and `Issue #42`, which it takes for comments. No line moves.
 */
export function withValuesAsWritten(text: string, { hashes = false } = {}): string {
  const { head, body } = splitFrontmatter(text);
  const isChanged = (value: string) =>
    (NUMBER.test(value) && String(Number(value)) !== value) || (hashes && /(?:^|\s)#\S/.test(value));
  // In a block of text every line is as written already.
  let blockIndent = Number.POSITIVE_INFINITY;
  const lines = head.split('\n').map((line) => {
    const indent = line.search(/\S/);
    if (indent === -1 || indent > blockIndent) return line;
    blockIndent = /[:-] +[|>][-+\d]*\s*$/.test(line) ? indent : Number.POSITIVE_INFINITY;
    return line.replace(PLAIN_VALUE, (whole, lead, value) =>
      isChanged(value) ? lead + JSON.stringify(value) : whole,
    );
  });
  return lines.join('\n') + body;
}
