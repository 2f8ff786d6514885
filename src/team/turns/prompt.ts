import type { BrainMessage } from '../../brains/brain.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import type { Agent } from '../agents/agent.ts';
import { recentDialog } from '../conversations/dialog.ts';
import { botFolder, botIndex, SHARED_NOTES } from '../layout.ts';
import type { TurnContext } from './tool.ts';

export interface Prompt {
  instructions: string;
  messages: BrainMessage[];
}

/** What an agent is told, from the files as they are on disk. What changes least comes first, for caching. */
export async function promptFor(
  agent: Agent,
  draft: Draft,
  { team, bases, now }: TurnContext,
): Promise<Prompt> {
  const sections = [
    `You are ${agent.name ?? agent.id}, an agent in Crewfold: a team that lives in a folder of plain files, ` +
      `which the user edits too. Your id is ${agent.id}, and your own notes are in ${botFolder(agent.id)}/.`,
    agent.description,
    agent.body.trim(),
  ];
  for (const path of [SHARED_NOTES, botIndex(agent.id)]) {
    const content = await draft.read(path);
    const text = content ? textOf(content.bytes) : '';
    if (text === undefined) {
      const message = `${path} belongs in the prompt, but is not UTF-8 text or is too large. Save it as UTF-8.`;
      throw new CrewfoldError('failed', 'not-text', message);
    }
    bases.set(path, content);
    const clean = text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
    if (clean) sections.push(`<file path="${path}">\n${clean}</file>`);
  }
  sections.push(`Today is ${now().date}.`);

  const messages = (await recentDialog(team, draft, agent.id)).map(
    ({ role, text }): BrainMessage => ({
      role: role === 'agent' ? 'assistant' : 'user',
      text: role === 'note' ? `[Crewfold: ${text}]` : text,
    }),
  );
  return { instructions: sections.filter(Boolean).join('\n\n'), messages };
}
