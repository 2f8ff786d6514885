import { z } from 'zod';
import { defineCollection, type Finding, type ItemOf } from '../../engine/views/collection.ts';
import { spellingOf } from '../../engine/views/loose-values.ts';
import { Thinking } from '../turns/thinking.ts';

const names = z.array(z.string());

/** History and messages name the user and the hub by these, so an agent that had one could pass for them. */
export const NEVER_AGENTS = ['user', 'crewfold'];

const Avatar = z.looseObject({
  color: z.string().optional().describe('A colour name or `#rrggbb`.'),
  shape: z.string().optional().describe('The outline, such as `flower`.'),
  emoji: z.string().optional().describe('Shown instead of a shape.'),
  image: z.string().optional().describe('The path of a picture in the folder.'),
});

export const Agent = z
  .object({
    name: z.string().optional().describe('What the agent is called. Its id is the file name.'),
    description: z.string().optional().describe('What it is for, as its colleagues are told.'),
    tools: names
      .optional()
      .describe('The tools it may use. Absent or `*` is all of them, and empty is none.'),
    disallowedTools: names.optional().describe('Tools that it may not use, whatever `tools` says.'),
    skills: names
      .optional()
      .describe("Narrows the team's skills and its own to these. Absent or `*` is all."),
    brains: names
      .optional()
      .describe('Who thinks for it, in order of preference, such as `claude-code@local` or `api:*`.'),
    machines: names.optional().describe('The only devices that it may run on. Absent or empty is any.'),
    model: z.string().optional().describe('The model to ask its brain for.'),
    effort: z.string().optional().describe('How hard the model should think, such as `low` or `high`.'),
    thinking: Thinking.optional(),
    initiative: z
      .literal([0, 1, 2])
      .optional()
      .describe('How much it does unasked in background work, from 0 (least) to 2 (acts by itself).'),
    policy: z
      .string()
      .optional()
      .describe('`standard`, `ask` or `read-only`. Any other name counts as `read-only`.'),
    budget: z
      .looseObject({
        backgroundRunsPerDay: z
          .int()
          .min(0)
          .optional()
          .describe('How many background runs it may start in a day.'),
      })
      .optional()
      .describe('Limits on what it spends.'),
    avatar: z
      .union([z.string(), Avatar], 'use an emoji, the path of a picture, or color and shape')
      .optional()
      .describe('Its face: an emoji, the path of a picture, or the fields below.'),
    color: z.string().optional().describe("Its colour, as Claude Code's subagents give it."),
  })
  .describe("An agent's definition, in Claude Code's subagent format. The body is its instructions.");

/** An error, since a file emptied by a failed save would otherwise be an agent with every tool. */
const EMPTY: Finding = {
  severity: 'error',
  code: 'file-empty',
  message: "the file is empty; write the agent's instructions in it, or remove it",
};

const RESERVED: Finding = {
  severity: 'error',
  code: 'id-reserved',
  message: 'no agent can have the id user or crewfold; rename the file',
};

export const agents = defineCollection({
  glob: 'agents/*.md',
  schema: Agent,
  search: { id: 3, name: 3, description: 2, body: 1 },
  // A bad value in any other field could grant more than was meant, so it makes the file unreadable.
  lenient: ['name', 'description', 'model', 'effort', 'avatar', 'color'],
  check: ({ id, path, body, ...fields }) => {
    if (NEVER_AGENTS.includes(id.trim().toLowerCase())) return [RESERVED];
    if (body === '' && Object.keys(fields).length === 0) return [EMPTY];
    return fields.tools ? [] : Object.keys(fields).flatMap(mistakenForTools);
  },
});

export type Agent = ItemOf<typeof agents> & { readonly builtIn?: true };

function mistakenForTools(field: string): Finding[] {
  if (spellingOf(field) !== 'allowedtools') return [];
  const message = `${field} belongs to skills and does not limit an agent; rename it to tools`;
  return [{ field, severity: 'warning', code: 'field-misspelt', message }];
}
