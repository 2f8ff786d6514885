import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import type { Moment, Team } from '../team.ts';
import { formatMessage, type Message, parseTranscript } from './transcript.ts';

const RECENT_MESSAGES = 60;
const RECENT_CHARACTERS = 100_000;
/** Enough of a transcript's end to hold that many characters in any script. */
const TAIL_BYTES = 5 * RECENT_CHARACTERS;

const decoder = new TextDecoder();
const folderOf = (agent: string) => `conversations/${agent}`;

export async function addToDialog(draft: Draft, agent: string, moment: Moment, message: Omit<Message, 'at'>) {
  const speaker = { user: 'You', agent, note: 'Crewfold' }[message.role];
  const lines = formatMessage({ ...message, at: moment.instant }, speaker, moment.time);
  await appendLines(draft, `${folderOf(agent)}/${moment.date}.md`, lines);
}

/** The latest whole messages, oldest first, as they are on disk. */
export async function recentDialog(team: Team, draft: Draft, agent: string): Promise<Message[]> {
  const days = team.queue.pathsWithin(folderOf(agent)).filter((path) => /\/\d{4}-\d\d-\d\d\.md$/.test(path));
  const recent: Message[] = [];
  let characters = 0;
  for (const path of days.sort().reverse()) {
    const bytes = (await draft.read(path))?.bytes ?? new Uint8Array();
    for (const message of parseTranscript(decoder.decode(bytes.subarray(-TAIL_BYTES))).reverse()) {
      characters += message.text.length;
      if (characters > RECENT_CHARACTERS || recent.length === RECENT_MESSAGES) return recent;
      recent.unshift(message);
    }
    if (bytes.length > TAIL_BYTES) break;
  }
  return recent;
}
