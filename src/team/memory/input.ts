import { z } from 'zod';
import { Day } from './days.ts';
import { GROUPS } from './groups.ts';

const Text = z
  .string('say what the fact is')
  .max(4000, 'a fact can have at most 4,000 characters; split it into several')
  .regex(/[^\s\0]/, 'the fact is empty');
const Names = z.array(z.string().max(200)).max(20);

export const FactId = z.string('say which fact').min(1, 'say which fact').max(1000).describe("A fact's id.");

const described = {
  title: z.string().max(200).optional(),
  about: Names.optional().describe('The people, places or things that it concerns.'),
  tags: Names.optional(),
  since: Day.optional().describe('The date from which it is true, if not today.'),
};

/** What anyone may say of a new fact. Its origin is not among it. */
export const Saying = z.object({
  text: Text,
  group: z
    .string()
    .max(200)
    .optional()
    .describe(`One of ${GROUPS.join(', ')}.`),
  ...described,
  replaces: FactId.optional().describe('The id of a fact that this one makes no longer true.'),
  unconfirmed: z.boolean().optional().describe("For a guess. It waits for the user's yes."),
});

export const Amendment = z.object({
  id: FactId,
  text: Text.optional().describe('The whole new text.'),
  ...described,
  until: Day.optional().describe('The date from which it is no longer true.'),
});
