import { readDocument } from '../../engine/documents/document.ts';
import { textOf } from '../../engine/files/content.ts';
import { conversationFolder } from '../layout.ts';
import type { Team } from '../team.ts';
import { readBack } from './dialog.ts';
import type { Message } from './transcript.ts';

export interface Size {
  messages: number;
  characters: number;
}

/** Past this, the older part is summed up after a turn. */
export const COMFORTABLE: Size = { messages: 80, characters: 100_000 };
/** The most that a model is shown, if no summary could be made. */
const FULL: Size = { messages: 120, characters: 200_000 };

/** The part of a conversation that a model is shown. Its start moves only with the summary, for caching. */
export interface Window {
  summary: string | undefined;
  /** Oldest first. */
  messages: Message[];
  /** There are older messages that neither the summary nor the window has. */
  hasGap: boolean;
}

export const summaryPath = (conversation: string): string => `${conversationFolder(conversation)}/summary.md`;

export async function windowOf(team: Team, conversation: string): Promise<Window> {
  const [file] = await team.queue.contents([summaryPath(conversation)]);
  const { fields, body } = readDocument((file && textOf(file.bytes)) ?? '', 'markdown');
  const upTo = typeof fields.upTo === 'string' ? fields.upTo : undefined;
  const messages: Message[] = [];
  let [characters, hasGap] = [0, false];
  await readBack(team, conversation, (message) => {
    if (message.at === upTo) return false;
    characters += message.text.length;
    hasGap = messages.length > 0 && (messages.length >= FULL.messages || characters > FULL.characters);
    if (!hasGap) messages.push(message);
    return !hasGap;
  });
  return { summary: body.trim() || undefined, messages: messages.reverse(), hasGap };
}

/** How many of the newest messages fit. */
export function fitting(messages: readonly Message[], size: Size): number {
  let [count, characters] = [0, 0];
  for (const { text } of messages.toReversed()) {
    characters += text.length;
    if (count === size.messages || characters > size.characters) break;
    count++;
  }
  return count;
}
