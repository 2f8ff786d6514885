import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { AgentId, defineOperation } from '../bots/operation.ts';
import type { Agent } from './agent.ts';
import { ensureFile } from './change-fields.ts';
import { definitionOf, findAgent } from './definitions.ts';
import { Instructions, Looks, Powers, Profile, writeProfile } from './profile.ts';

/** A passage instead of the whole text, so that it cannot undo an edit which its sender has not seen. */
export const Amend = z
  .strictObject({
    old: Instructions.optional().describe(
      'The passage to replace, word for word. Leave it out to add at the end.',
    ),
    new: Instructions,
  })
  .optional()
  .describe('A change to its instructions.');

const FACE = ['color', 'shape', 'emoji', 'image'];

const givenIn = ({ id: _, ...fields }: Record<string, unknown>) =>
  Object.keys(fields).filter((key) => fields[key] !== undefined);

export const edit = defineOperation({
  name: 'bots/edit',
  summary: 'Change the definition of a bot or another agent.',
  input: Profile.extend({ id: AgentId, amend: Amend }),
  title: (input) => `Change ${givenIn(input).join(', ').replace('amend', 'instructions')} of ${input.id}`,
  clearance(team, asker, input) {
    const beyond = givenIn(input).filter((key) => key !== 'amend' && !(key in Looks.shape));
    const isSelf = findAgent(team, input.id)?.id === asker.id;
    const barred = beyond.filter((key) => isSelf || !(key in Powers.shape));
    if (barred.length > 0)
      throw new CrewfoldError(
        'failed',
        'forbidden',
        `Only the user can change ${barred.join(', ')} of ${input.id}.`,
      );
    return isSelf ? 'self' : beyond.length > 0 ? 'card' : 'main';
  },
  basis(team, input) {
    const agent: Record<string, unknown> = { ...findAgent(team, input.id) };
    return givenIn(input).map((key) => (FACE.includes(key) ? [agent.avatar, agent.color] : agent[key]));
  },
  async apply(work, { id, amend, ...profile }) {
    if (givenIn({ ...profile, amend }).length === 0)
      throw new CrewfoldError('usage', 'bad-input', 'Say what to change.');
    const agent = await definitionOf(work.team, id, work.draft);
    const instructions = amend ? amended(profile.instructions ?? agent.body, amend) : profile.instructions;
    await ensureFile(work, agent);
    await writeProfile(work, agent, { ...profile, instructions });
    return agent.id;
  },
});

function amended(body: Agent['body'], amend: NonNullable<z.infer<typeof Amend>>): string {
  if (!amend.old) return `${body}\n\n${amend.new}`;
  const parts = body.split(amend.old.replaceAll('\r\n', '\n'));
  if (parts.length === 2) return parts.join(amend.new);
  const message =
    parts.length === 1
      ? 'The instructions do not have that passage, or no longer do.'
      : 'The instructions have that passage more than once. Give more of it.';
  throw new CrewfoldError('conflict', 'no-passage', message);
}
