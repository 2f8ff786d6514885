import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { readDocument } from '../../engine/documents/document.ts';
import { splitFrontmatter } from '../../engine/documents/frontmatter.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { sameValue } from '../../engine/documents/values.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { bytesOf } from '../../engine/files/content.ts';
import { inStyleOf } from '../../engine/merge/line-ends.ts';
import { checkEdit } from '../../engine/set-fields.ts';
import type { Work } from '../bots/operation.ts';
import { patch, textToChange } from '../bots/patch.ts';
import type { Agent } from './agent.ts';
import { avatarOf, COLORS, isEmoji, SHAPES } from './face.ts';
import { isOwnPicture, storePicture } from './picture.ts';
import { POLICIES } from './policy.ts';

const text = (most: number) =>
  z
    .string()
    .max(most, `use at most ${most} characters`)
    .refine(
      (it) => !/[^\P{Cc}\r\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069]/u.test(it),
      'leave out control characters',
    );
const line = (most: number) => text(most).trim().min(1, 'it cannot be empty').regex(/^.*$/, 'use one line');
const word = z.string().trim().toLowerCase();
const names = z.array(line(200)).max(200).nullable();

export const Instructions = text(100_000);
export const Name = line(60).describe('What it is called, in any language.');

/** What an agent may change about itself, besides its instructions. */
export const Looks = z
  .strictObject({
    name: Name,
    description: text(2000).trim().describe('What it is for, in a sentence or two. Colleagues choose by it.'),
    color: word
      .refine(
        (it) => COLORS.includes(it) || /^#[\da-f]{6}$/.test(it),
        `use #rrggbb or one of ${COLORS.join(', ')}`,
      )
      .describe(`#rrggbb, or one of ${COLORS.join(', ')}.`),
    shape: word
      .refine((it) => SHAPES.includes(it), `use one of ${SHAPES.join(', ')}`)
      .describe(`One of ${SHAPES.join(', ')}.`),
    emoji: z.string().trim().refine(isEmoji, 'use one emoji').describe('One emoji, in place of a shape.'),
    image: line(1000).describe(
      "The path of a PNG, JPEG or WebP picture in the team's folder, such as an attachment.",
    ),
    initiative: z
      .int('use 0, 1 or 2')
      .min(0, 'use 0, 1 or 2')
      .max(2, 'use 0, 1 or 2')
      .describe('In background work: 0 does only what it was asked, 1 proposes, 2 acts by itself.'),
  })
  .partial();

/** What decides what an agent can do and spend. `null` removes a field. */
export const Powers = z
  .strictObject({
    tools: names,
    skills: names,
    brains: names,
    machines: names,
    model: line(200).nullable(),
    effort: line(40).nullable(),
    policy: z.enum(POLICIES, `use one of ${POLICIES.join(', ')}`).nullable(),
    budget: z.int('use a whole number').min(0).nullable().describe('Background runs a day.'),
  })
  .partial();

export const Profile = Looks.extend(Powers.shape).extend({
  instructions: Instructions.optional().describe('All of its instructions.'),
  picture: z
    .string()
    .refine(isAbsolute, 'use an absolute path')
    .optional()
    .describe("A picture on the hub's machine."),
});
export type Profile = z.infer<typeof Profile>;

type Subject = Pick<Agent, 'id' | 'path' | 'avatar' | 'color'>;

/** Writes what is given into the definition, and leaves every other byte alone. */
export async function writeProfile(work: Work, agent: Subject, profile: Profile): Promise<void> {
  const { instructions, picture, image, color, shape, emoji, budget, ...plain } = profile;
  const given = Object.entries({ ...plain, 'budget.backgroundRunsPerDay': budget }).filter(
    ([, it]) => it !== undefined,
  );
  const fields = Object.fromEntries(given.map(([key, value]) => [key, value ?? undefined]));
  await patch(work, agent.path, { ...fields, ...(await faceFields(work, agent, profile)) });
  if (instructions !== undefined) await writeInstructions(work, agent.path, instructions);
}

async function faceFields(work: Work, agent: Subject, profile: Profile): Promise<Record<string, unknown>> {
  const { color, shape, emoji } = profile;
  const [old, image] = [avatarOf(agent), await storePicture(work, agent.id, profile)];
  const isReplaced = Boolean(shape || emoji || image);
  if (isReplaced && old.image !== image && isOwnPicture(agent.id, old.image)) work.draft.remove(old.image);
  // A Claude Code subagent has its colour at the top, and keeps it there.
  const atTop = color && agent.color && !old.color;
  const changed = {
    ...(color && !atTop && { color }),
    ...(shape && { shape }),
    ...(isReplaced && { emoji, image }),
  };
  const dotted = Object.entries(changed).map(([key, value]) => [`avatar.${key}`, value]);
  const isWhole = typeof agent.avatar !== 'object' && dotted.length > 0;
  return {
    ...(atTop && { color }),
    ...(isWhole ? { avatar: { ...old, ...changed } } : Object.fromEntries(dotted)),
  };
}

/** Text that looks like frontmatter stays text, so instructions can never set a field. */
async function writeInstructions(work: Work, path: string, instructions: string): Promise<void> {
  const before = await textToChange(work, path);
  const { head, body } = splitFrontmatter(before);
  const wanted = `${instructions.replace(/^\s*\n/, '').trimEnd()}\n`;
  const margin = /^\s*\n/.exec(body)?.[0] ?? '';
  const after = head.trim()
    ? head + inStyleOf(head.slice(1), `${head.endsWith('\n') ? margin : '\n'}${wanted}`)
    : inStyleOf(before, composeMarkdown({}, wanted));
  checkEdit(work.team.views, path, bytesOf(before), bytesOf(after));
  if (!sameValue(readDocument(before, 'markdown').fields, readDocument(after, 'markdown').fields))
    throw new CrewfoldError(
      'failed',
      'unsafe-edit',
      'These instructions would be read as fields. Leave out their --- lines.',
    );
  work.draft.write(path, after);
}
