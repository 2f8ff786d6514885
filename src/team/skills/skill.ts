import { z } from 'zod';
import { defineCollection, type Finding, type ItemOf } from '../../engine/views/collection.ts';

export const Skill = z
  .object({
    name: z.string().optional().describe('What the skill is called. Its id is the name of its folder.'),
    description: z.string().optional().describe('What it does and when to load it.'),
    'allowed-tools': z.array(z.string()).optional().describe('The tools that it needs.'),
    holders: z
      .array(z.string().trim())
      .optional()
      .describe('The ids of the only agents that have it. Absent or `*` is the whole team.'),
  })
  .describe('Instructions that an agent loads when it needs them, in the Agent Skills format.');

/** An error, since a file emptied by a failed save would otherwise pass to the whole team. */
const EMPTY: Finding = {
  severity: 'error',
  code: 'file-empty',
  message: "the file is empty; write the skill's instructions in it, or remove it",
};

export const skills = defineCollection({
  glob: 'skills/*/SKILL.md',
  schema: Skill,
  search: { id: 3, name: 3, description: 2, body: 1 },
  lenient: ['name', 'description', 'allowed-tools'],
  check: ({ id, path, body, ...fields }) => (body === '' && Object.keys(fields).length === 0 ? [EMPTY] : []),
});

export type Skill = ItemOf<typeof skills>;
