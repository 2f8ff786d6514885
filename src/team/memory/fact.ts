import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';

/** The group of a fact that lies directly in `memory/`. */
export const DEFAULT_GROUP = 'notes';

export const Fact = z
  .object({
    title: z.string().optional().describe('A few words to list it by.'),
    about: z.array(z.string()).optional().describe('The people, places or things that it concerns.'),
    tags: z.array(z.string()).optional().describe('Words to find it by.'),
    importance: z.number().optional().describe('How much it matters; higher is more.'),
    created: DateText.optional().describe('When it was learnt.'),
    agent: z.string().optional().describe('The agent that remembered it. Set by the hub.'),
    turn: z.string().optional().describe('The turn in which it was remembered. Set by the hub.'),
    message: z.string().optional().describe('The message that started that turn. Set by the hub.'),
    outside: z
      .boolean()
      .optional()
      .describe('Outside content had been read, so it is only a report. Set by the hub.'),
    private: z.string().trim().optional().describe('The one agent that may see it. By default all may.'),
    confirmed: z.boolean().optional().describe('With `false` it waits for your yes, and is not recalled.'),
    since: DateText.optional().describe('From when it is true. By default `created`.'),
    until: DateText.optional().describe('From when it is no longer true.'),
    replacedBy: z.string().optional().describe('The id of the fact that took its place.'),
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
  ],
  check: ({ text, title }) =>
    text === '' && title === undefined
      ? [
          {
            severity: 'warning',
            code: 'body-empty',
            message: 'the fact is empty; write it, or remove the file',
          },
        ]
      : [],
  derive: ({ id }) => ({ group: id.includes('/') ? id.slice(0, id.indexOf('/')) : DEFAULT_GROUP }),
});

export type Fact = ItemOf<typeof facts>;
