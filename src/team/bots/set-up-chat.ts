import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { allCards } from '../cards/card.ts';
import { startConversation } from '../conversations/address.ts';
import { isAttachment } from '../conversations/attachments.ts';
import { addToDialog, lastMessages } from '../conversations/dialog.ts';
import { conversationFolder } from '../layout.ts';
import { shortId } from '../names.ts';
import type { Team } from '../team.ts';
import { asOneCommit, requireTeam, type Work } from './operation.ts';
import { patch, removeFolder } from './patch.ts';
import { mainBot } from './roster.ts';
import { requireSeat } from './seats.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

const QUESTION = 'What should the new bot do? Describe its work in a sentence or two.';

const PURPOSE = `In this chat you set up one new bot with the user, in their language. Ask only for what is missing, \
one short question at a time: first its name, then how much it should do unasked. As soon as you know its name and its \
work, call create_bot with a description, a face that suits it, and instructions that say how to do that work well. \
That makes a card, which only the user can answer. If they want something different, call create_bot again, and the \
new card replaces the old one. On their yes this chat becomes the new bot's dialog.`;

export const isSetUpChat = (team: Team, id: string | undefined): id is string =>
  id !== undefined && team.views.collection('conversations').get(id)?.kind === 'setup';

/** Opens a chat with the main bot, in which the first question is waiting. No model is called. */
export async function openSetUpChat(team: Team): Promise<{ conversation: string; question: string }> {
  const conversation = `setup-${shortId(6)}`;
  await asOneCommit(team, 'Start to set up a bot', async (draft) => {
    await requireTeam({ team, draft });
    requireSeat(team);
    const main = mainBot(team);
    if (!main)
      throw new CrewfoldError(
        'conflict',
        'no-main-bot',
        'The team has no main bot. Choose one with `crewfold bot main <id>`.',
      );
    startConversation(draft, {
      id: conversation,
      kind: 'setup',
      members: [main],
      title: 'New bot',
      purpose: PURPOSE,
      isNew: true,
    });
    await addToDialog(team, draft, conversation, { role: 'note', text: QUESTION });
    return {};
  });
  return { conversation, question: QUESTION };
}

/** Makes the set-up chat in which a bot was asked for, if it was, that bot's dialog. */
export async function adoptSetUpChat(work: Work, bot: string): Promise<void> {
  const { team, draft, conversation } = work;
  if (!isSetUpChat(team, conversation)) return;
  const [from, to] = [`${conversationFolder(conversation)}/`, `${conversationFolder(bot)}/`];
  const move = (path: string) => path.replace(from, to);
  for (const path of team.queue.pathsWithin(conversationFolder(conversation))) {
    const content = await draft.read(path);
    draft.remove(path);
    if (!content || path === `${from}conversation.json`) continue;
    const text = isAttachment(path) ? undefined : textOf(content.bytes);
    draft.write(move(path), text?.replaceAll(from, to) ?? content.bytes, { from: path });
  }
  for (const { path, attachments } of team.views.collection('outbox').list({ where: { to: conversation } }))
    await patch(work, path, { to: bot, attachments: attachments?.map(move) });
}

/** The bot whose dialog a set-up chat has become, for a message that was still on its way to the chat. */
export function botSetUpIn(team: Team, conversation: string): string | undefined {
  const card = allCards(team).find(
    (it) => it.conversation === conversation && it.outcome === 'done' && it.input?.handle,
  );
  const handle = card?.changes?.handle ?? card?.input?.handle;
  return typeof handle === 'string' ? handle : undefined;
}

/** Removes the set-up chats that have been silent for a day, unless a message or a card of theirs still waits. */
export async function sweepSetUpChats(team: Team, now: number): Promise<void> {
  const chats = team.views.collection('conversations').list({ where: { kind: 'setup' } });
  if (chats.length === 0) return;
  await team.queue.change(
    { author: USER, summary: 'Remove set-up chats that came to nothing' },
    async (draft) => {
      for (const { id, created = '' } of chats) {
        const [last] = await lastMessages(team, id, 1);
        const cards = allCards(team).filter(({ conversation }) => conversation === id);
        const waits =
          cards.some(({ outcome }) => !outcome) ||
          team.views.collection('outbox').list({ where: { to: id } }).length > 0;
        if (waits || !(now - Date.parse(last?.at ?? created) > DAY_MS)) continue;
        removeFolder({ team, draft }, conversationFolder(id));
        for (const { path } of cards) draft.remove(path);
      }
    },
  );
}
