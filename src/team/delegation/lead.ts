import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { definitionOf } from '../agents/definitions.ts';
import { following } from '../colleagues/chain.ts';
import { conversationOf, jobNamed, startConversation, whyClosed } from '../conversations/address.ts';
import { MAX_MESSAGE_CHARACTERS, post } from '../conversations/letter.ts';
import { slugOf } from '../names.ts';
import { defineTool } from '../turns/tool.ts';

const purposeOf = (project: string, folder: string | undefined) =>
  `You lead the project ${JSON.stringify(project)}${folder ? `, whose folder is ${JSON.stringify(folder)}` : ''}. ` +
  'This conversation lasts as long as it does. Split the work into tasks, check each result, and keep track of what is ' +
  'done and what comes next. Your replies go to whoever asked for that piece of work.';

/** A lead session is a job with a fixed name, so it keeps its thread, and its tasks report to it. */
export const leadProject = defineTool({
  name: 'lead_project',
  aliases: ['tasks'],
  description:
    "Write to the lead session of a long project, which is started if need be. It keeps the project's thread apart " +
    'from your dialog, runs its tasks, and reports to you. For one piece of work use start_task.',
  input: z.strictObject({
    project: z.string().trim().min(1).max(100).describe('The same short name each time.'),
    text: z.string().trim().min(1).max(MAX_MESSAGE_CHARACTERS).describe('What is to be done now.'),
    folder: z.string().max(4096).optional().describe("The first time: the project's folder."),
    agent: z.string().optional().describe('The first time: who leads it. By default you.'),
  }),
  isFor: ({ conversation }) => conversation.kind === 'dialog',
  run({ project, text, folder, agent }, turn) {
    const { team, author, conversation } = turn;
    return team.queue.change({ author }, async (draft) => {
      const id = `lead-${slugOf(project) || 'project'}`;
      const known = conversationOf(team, id);
      const leader = await definitionOf(
        team,
        (known?.kind === 'job' && known.members[0]) || agent || author.name,
        draft,
      );
      const lead = { ...jobNamed(team, id, leader.id, purposeOf(project, folder)), title: project };
      const closed = whyClosed(team, lead);
      if (closed) throw new CrewfoldError('failed', 'not-delivered', closed);
      startConversation(draft, lead);
      post(draft, {
        ...following(turn),
        to: lead.id,
        replyTo: { to: conversation.id, member: author.name },
        text,
      });
      return `${lead.isNew ? 'Started' : 'Sent to'} ${lead.id}, led by ${leader.id}. Its reports will come as messages.`;
    });
  },
});
