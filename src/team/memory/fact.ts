import { z } from 'zod';
import { defineCollection, type Finding, type ItemOf } from '../../engine/views/collection.ts';
import { Day, readDay } from './days.ts';
import { groupOf } from './groups.ts';
import { readPrivate } from './private-field.ts';

export { DEFAULT_GROUP } from './groups.ts';

/** One that cannot be read stays as it was typed. Left out, it would make the fact true again. */
const LastDay = z.string().transform((text) => Day.safeParse(text).data ?? text);

export const Fact = z
  .object({
    title: z.string().optional().describe('A few words to list it by.'),
    about: z.array(z.string()).optional().describe('The people, places or things that it concerns.'),
    tags: z.array(z.string()).optional().describe('Words to find it by.'),
    importance: z.number().optional().describe('How much it matters; higher is more.'),
    created: Day.optional().describe('When it was learnt.'),
    agent: z.string().optional().describe('The agent that remembered it. Set by the hub.'),
    turn: z.string().optional().describe('The turn in which it was remembered. Set by the hub.'),
    message: z.string().optional().describe('The message that started that turn. Set by the hub.'),
    outside: z
      .boolean()
      .optional()
      .describe('Outside content had been read, so it is only a report. Set by the hub.'),
    // An error here would leave the file's last good value, which may be shared.
    private: z
      .string()
      .trim()
      .nullable()
      .catch(null)
      .optional()
      .describe('The one agent that may see it. By default all may.'),
    confirmed: z.boolean().optional().describe('With `false` it waits for your yes, and is not recalled.'),
    since: Day.optional().describe('From when it is true. By default `created`.'),
    until: LastDay.optional().describe('From when it is no longer true.'),
    replacedBy: z.string().optional().describe('The id of the fact that took its place.'),
    replaces: z.string().optional().describe('The id of the fact that your yes to this one retires.'),
    source: z.string().optional().describe('The file that it was imported from.'),
    imported: z
      .array(z.string())
      .optional()
      .describe('Keys of what was imported, so that none of it comes twice.'),
  })
  .describe('One thing that the team remembers. The body is the fact, and a bare sentence is a valid file.');

export const facts = defineCollection({
  glob: 'memory/**/*.md',
  schema: Fact,
  text: 'text',
  search: { title: 2, about: 2, tags: 2, text: 1 },
  lenient: [
    'title',
    'about',
    'tags',
    'importance',
    'created',
    'agent',
    'turn',
    'message',
    'since',
    'replacedBy',
    'replaces',
    'source',
    'imported',
  ],
  check(fact) {
    const findings: Finding[] = [];
    const { finding } = readPrivate(fact);
    const until = fact.until === undefined ? undefined : readDay(fact.until);
    if (finding) findings.push(finding);
    if (until && 'code' in until) {
      const message = `until cannot be read, so the fact counts as no longer true; ${until.advice}`;
      findings.push({ severity: 'warning', code: until.code, field: 'until', message });
    }
    if (fact.text === '' && fact.title === undefined) {
      const message = 'the fact is empty; write it, or remove the file';
      findings.push({ severity: 'warning', code: 'body-empty', message });
    }
    return findings;
  },
  derive(fact): { group: string; private?: string | undefined } {
    const { owner } = readPrivate(fact);
    const group = groupOf(fact.id, Object(fact).group);
    return owner === undefined && fact.private === undefined ? { group } : { group, private: owner };
  },
});

export type Fact = ItemOf<typeof facts>;
