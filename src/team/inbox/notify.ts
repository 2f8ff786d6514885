import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { INBOX } from '../background/tell-user.ts';
import { defineTool, type TurnContext } from '../turns/tool.ts';
import { leaveNote, titleFrom } from './leave-note.ts';

const MOST_IN_A_TURN = 5;
const sent = new WeakMap<TurnContext, number>();

export const notify = defineTool({
  name: 'notify',
  aliases: ['inbox'],
  description:
    "Leave a note in the user's inbox, on all their devices. Not for what they will read in your reply anyway. " +
    'The answer to a question comes as a message.',
  input: z.object({
    text: z.string().trim().min(1).max(20_000),
    title: z.string().trim().max(200).optional(),
    kind: z.enum(['result', 'question', 'warning']).default('result'),
  }),
  isHarmless: true,
  async run({ text, title, kind }, turn) {
    const { team, agent, author, conversation, cause } = turn;
    const count = (sent.get(turn) ?? 0) + 1;
    if (count > MOST_IN_A_TURN)
      throw new CrewfoldError('failed', 'too-many-notes', `One turn can leave ${MOST_IN_A_TURN} notes.`);
    const fields = {
      ...{ kind, title: title || titleFrom(text), author: agent.id, conversation: conversation.id },
      ...{ source: cause.background, late: cause.late, outside: turn.hasReadOutside() || undefined },
    };
    await team.queue.change({ author }, (draft) => leaveNote(draft, fields, text));
    sent.set(turn, count);
    if (kind === 'result') turn.wroteTo.add(INBOX);
    return 'It is in the inbox.';
  },
});
