import { GROUPS } from '../groups.ts';
import { endOf, standingOf } from '../standing.ts';
import { type Archive, type Entry, FORMAT, jsonIn } from './archive.ts';
import type { Omitted } from './report.ts';

const RECORD = /^\s*<!-- crewfold: (.*) -->\s*$/s;

export const isPage = (text: string): boolean =>
  text.startsWith(`<!-- ${FORMAT} -->`) || /^<!-- crewfold: \{/m.test(text);

const inline = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#]/g, '\\$&');
const comment = (record: object) => `<!-- crewfold: ${JSON.stringify(record).replaceAll('>', '\\u003e')} -->`;

/** Fields are in comments, which a reader never sees. Text is quoted, so that none of it can pass for the page's own. */
export function toPage({ facts, files }: Archive): string {
  const groups = new Map<string, Entry[]>(GROUPS.map((group) => [group, []]));
  for (const fact of facts) {
    const group = fact.group ?? '';
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group)?.push(fact);
  }
  const rank = (fact: Entry) => ['true', 'waiting', 'past'].indexOf(standingOf(fact));
  const sections = [...groups].flatMap(([group, own]) =>
    own.length === 0
      ? []
      : [
          `## ${inline(group.replaceAll('-', ' ').replace(/^./u, (first) => first.toUpperCase()))}`,
          ...own.sort((a, b) => rank(a) - rank(b)).map(show),
        ],
  );
  const others = files.map((file) => `${comment(file)}\n- ${inline(file.path)}`);
  const rest = others.length > 0 ? ['## Other files', ...others] : [];
  return `${[`<!-- ${FORMAT} -->\n# Memory`, ...sections, ...rest].join('\n\n')}\n`;
}

function show({ text, id: _id, group: _group, ...fields }: Entry): string {
  const end = endOf(fields);
  const marks = [
    standingOf(fields) === 'past' ? `no longer true${end && ` since ${end}`}` : end && `true until ${end}`,
    fields.replacedBy && `replaced by ${fields.replacedBy}`,
    fields.confirmed === false && 'waiting for your yes',
    fields.private !== undefined && `private to ${fields.private}`,
    fields.outside && 'from outside content',
  ].filter(Boolean);
  const label = [
    typeof fields.title === 'string' && fields.title.trim() && `**${inline(fields.title.trim())}**`,
    marks.length > 0 && `*(${inline(marks.join('; '))})*`,
  ].filter(Boolean);
  const quoted = text.split('\n').map((line) => (line ? `> ${line}` : '>'));
  return [comment(fields), ...(label.length > 0 ? [label.join(' ')] : []), ...quoted].join('\n');
}

/** Each record with its place, not yet checked. Text that has lost its comment may be private, and is left out. */
export function fromPage(name: string, text: string, skipped: Omitted[]): [from: string, record: unknown][] {
  const records: { from: string; fields: unknown; lines: string[] }[] = [];
  let open: string[] | undefined;
  let isLabel = false;
  let isStray = false;
  for (const [at, line] of text.split('\n').entries()) {
    const [from, json] = [`${name}:${at + 1}`, RECORD.exec(line)?.[1]];
    if (json !== undefined) {
      open = [];
      records.push({ from, fields: jsonIn(json), lines: open });
    } else if (open && line.startsWith('>')) open.push(line.replace(/^> ?/, ''));
    else if (open?.length === 0 && (line.trim() === '' || isLabel)) continue;
    else {
      open = undefined;
      const isOwn = /^\s*$|^##? /.test(line) || line.includes(`<!-- ${FORMAT} -->`);
      if (!isOwn && !isStray) skipped.push({ from, reason: 'It has no `crewfold:` comment above it.' });
      isStray = !isOwn;
    }
    isLabel = json !== undefined;
  }
  return records.map(({ from, fields, lines }) => [
    from,
    lines.length > 0 ? { ...(fields as object), text: lines.join('\n') } : fields,
  ]);
}
