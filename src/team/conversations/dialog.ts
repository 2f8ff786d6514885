import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { conversationFolder } from '../layout.ts';
import { momentOf, type Team } from '../team.ts';
import { formatMessage, type Message, messagesIn } from './transcript.ts';

/** Every message writes its file whole, so a day that outgrows this goes on in `<date>.2.md`. */
const PART_BYTES = 256 * 1024;
const TRANSCRIPT = /^(\d{4}-\d\d-\d\d)(?:\.(\d+))?\.md$/;

/** A channel's posts are kept as a transcript too, and are named by their folder. */
const folderOf = (name: string) => (name.includes('/') ? name : conversationFolder(name));

/** The files of a conversation's transcript, newest first. */
function partsOf(team: Team, conversation: string) {
  const folder = folderOf(conversation);
  return team.queue
    .pathsWithin(folder)
    .flatMap((path) => {
      const [, date, part = 1] = TRANSCRIPT.exec(path.slice(folder.length + 1)) ?? [];
      return date ? [{ path, date, part: Number(part) }] : [];
    })
    .sort((a, b) => (a.date === b.date ? b.part - a.part : a.date < b.date ? 1 : -1));
}

let lastInstant = 0;

/** No two messages get the same `at`, since read marks and summaries name messages by it. */
function nextInstant(): Date {
  lastInstant = Math.max(Date.now(), lastInstant + 1 < Date.now() + 1000 ? lastInstant + 1 : 0);
  return new Date(lastInstant);
}

/** Adds to the transcript, which starts no turn. Use `post` for a message that should be answered. */
export async function addToDialog(
  team: Team,
  draft: Draft,
  conversation: string,
  message: Omit<Message, 'at'>,
) {
  const { date, time, instant } = momentOf(team, nextInstant());
  const speaker = { user: 'You', note: 'Crewfold' }[message.role as string] ?? message.agent ?? conversation;
  const pathOf = (part: number) => `${folderOf(conversation)}/${date}${part > 1 ? `.${part}` : ''}.md`;
  let part = partsOf(team, conversation).find((file) => file.date === date)?.part ?? 1;
  while (((await draft.read(pathOf(part)))?.bytes.length ?? 0) > PART_BYTES) part++;
  await appendLines(draft, pathOf(part), formatMessage({ ...message, at: instant }, speaker, time));
}

/** Calls `visit` with each message, newest first, until it returns false. Settle the folder first. */
export async function readBack(team: Team, conversation: string, visit: (message: Message) => boolean) {
  for (const { path } of partsOf(team, conversation)) {
    const [content] = await team.queue.contents([path]);
    for (const message of messagesIn(content?.bytes ?? new Uint8Array())) if (!visit(message)) return;
  }
}

/** Oldest first. */
export async function lastMessages(team: Team, conversation: string, count: number): Promise<Message[]> {
  const messages: Message[] = [];
  if (count > 0) await readBack(team, conversation, (message) => messages.push(message) < count);
  return messages.reverse();
}
