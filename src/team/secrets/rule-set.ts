import { type Finding, findingOf } from './finding.ts';
import { isStandIn } from './values.ts';

type Scan = (source: { content: string }) => void;
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?: Scan };
}

/** AWS's reports the wrong place, GCP's reads files, and a comment in a message must not switch the others off. */
const UNUSED = /-(aws|gcp|filter-comments)$/;

let loading: Promise<(content: string) => [number, number][]> | undefined;

/** Runs the rules without secretlint's core, which keeps a performance mark for each rule and call. */
async function load() {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  let ranges: [number, number][] = [];
  const context = {
    createTranslator: () => () => '',
    report: ({ range }: { range: [number, number] }) => ranges.push(range),
  };
  const scans = (rules as unknown as Rule[])
    .filter(({ meta }) => !UNUSED.test(meta.id))
    .flatMap((rule) => rule.create(context, {}).file ?? []);
  return (content: string) => {
    ranges = [];
    for (const scan of scans) scan({ content });
    return ranges.sort(([a], [b]) => a - b);
  };
}

export interface Word {
  start: number;
  text: string;
}

/** What secretlint's recommended rules find in these words. They are loaded when first needed. */
export async function findByRuleSet(words: Word[]): Promise<Finding[]> {
  if (words.length === 0) return [];
  loading ??= load();
  const content = words.map(({ text }) => text).join('\n');
  const findings: Finding[] = [];
  let [index, offset] = [0, 0];
  for (const [from, to] of (await loading)(content)) {
    let word = words[index] as Word;
    for (; from > offset + word.text.length; word = words[++index] as Word) offset += word.text.length + 1;
    const value = word.text.slice(from - offset, to - offset);
    if (!isStandIn(value)) findings.push(findingOf(word.start + from - offset, value, 'token', true));
  }
  return findings;
}
