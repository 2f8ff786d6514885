import type { Draft } from '../../engine/changes/change.ts';
import { addPost } from '../channels/posts.ts';
import { HUB } from '../conversations/letter.ts';
import { leaveNote, titleFrom } from '../inbox/leave-note.ts';
import { channelFolder } from '../layout.ts';
import type { TurnContext } from '../turns/tool.ts';
import { isQuiet } from './initiative.ts';

/** Stands in `wroteTo` for the user's inbox, as a channel's folder does for it. No agent has such an id. */
export const INBOX = 'inbox/';

/** The user did not see this turn, so its outcome goes where they will look: its channel, or the inbox. */
export async function tellUser(
  draft: Draft,
  turn: TurnContext,
  reply: string,
  failure?: string,
): Promise<void> {
  const { team, agent, conversation, cause, wroteTo } = turn;
  const source = cause.task ? `tasks/${cause.task}` : cause.background;
  if (!source) return;
  const { late, channel } = cause;
  const outside = turn.hasReadOutside() || undefined;
  const fields = { author: agent.id, conversation: conversation.id, source, late, outside };
  if (failure) {
    const asked = cause.from === HUB ? `\n\nIt was about this:\n\n${cause.text}` : '';
    const body = `${failure}\n\n\`crewfold retry ${cause.id}\` asks again.${asked}`;
    leaveNote(draft, { kind: 'warning', title: `${agent.id} could not answer ${source}`, ...fields }, body);
  } else if (cause.replyTo || isQuiet(reply)) return;
  else if (channel && team.views.collection('channels').get(channel)) {
    if (!wroteTo.has(channelFolder(channel))) await addPost(draft, turn, channel, reply);
  } else if (!wroteTo.has(INBOX)) {
    const body = late ? `${reply}\n\nLate: ${late}` : reply;
    leaveNote(draft, { kind: 'result', title: titleFrom(reply), ...fields }, body);
  }
}
