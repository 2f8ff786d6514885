import type { BrainMessage } from '../../brains/brain.ts';
import { USER } from '../../engine/changes/change.ts';
import { textOf } from '../../engine/files/content.ts';
import { conversationOf } from '../conversations/address.ts';
import { isAttachment } from '../conversations/attachments.ts';
import { lastMessages } from '../conversations/dialog.ts';
import { forModel, tagged } from '../conversations/for-model.ts';
import { referencesIn } from '../conversations/mentions.ts';
import type { Message } from '../conversations/transcript.ts';
import { windowOf } from '../conversations/window.ts';
import { conversationFolder } from '../layout.ts';
import { type Briefing, briefingFor } from '../memory/context/briefing.ts';
import { readerIn } from '../memory/context/reader.ts';
import { Screen } from '../memory/privacy/screen.ts';
import type { Team } from '../team.ts';
import { instructionsFor } from './instructions.ts';
import { linesOf, nextTold, type Surroundings, type Told } from './situation.ts';
import type { Stage } from './stage.ts';
import type { Place } from './tool.ts';
import type { Conceal } from './toolbox.ts';
import type { TurnBases } from './turn-bases.ts';

const MAX_REFERENCES = 5;
const REFERENCE_MESSAGES = 20;
const REFERENCE_CHARACTERS = 20_000;

export interface Prompt {
  instructions: string;
  messages: BrainMessage[];
  window: Message[];
  /** To be passed to the next prompt for this agent and conversation. */
  told: Told[];
  /** Outside content is in it. */
  outside: boolean;
  /** The part of it that comes from memory. */
  facts: Briefing;
}

export interface PromptSources {
  machine: string;
  around: Surroundings;
  told: Told[];
  bases: TurnBases;
  /** A file that was saved by hand can hold a secret. */
  conceal: Conceal;
  recall: Stage['recall'];
  /** The text of the message to answer. */
  text: string;
  /** It is not in the transcript, and is shown as if it were. */
  isDraft?: boolean;
}

/** All that an agent is told in one turn. What changes least comes first, for caching. */
export async function promptFor(place: Place, sources: PromptSources): Promise<Prompt> {
  const { team, agent } = place;
  const { newest, ...prompt } = await readPrompt(place, sources);
  const { instructions, messages } = await concealed(prompt, sources.conceal);
  const { text } = sources;
  const earlier = prompt.window
    .slice(0, sources.isDraft ? -1 : undefined)
    .filter((message) => message.role !== 'note' && message.text !== text);
  // Outside the queue, since it may wait for a server.
  const facts = await briefingFor({ ...sources, team }, agent, { text, earlier, reader: readerIn(place) });
  return { ...prompt, instructions, messages: messages.toSpliced(newest, 0, ...facts.messages), facts };
}

/** `newest` is the place in `messages` of the one to answer. */
function readPrompt(
  place: Place,
  sources: PromptSources,
): Promise<Omit<Prompt, 'facts'> & { newest: number }> {
  const { team, agent, conversation } = place;
  return team.queue.change({ author: USER }, async (draft) => {
    const instructions = await instructionsFor(place, sources.machine, draft, sources.bases);
    const { summary, messages: window, hasGap } = await windowOf(team, conversation.id);
    if (sources.isDraft)
      window.push({ role: 'user', at: 'now', text: sources.text || '(your next message)' });
    const told = nextTold(sources.told, window, place, sources.around, new Date());
    const references = await referenced(place, sources);
    const messages = (await forModel(team, agent.id, window)).flatMap((message, index): BrainMessage[] => {
      const lines = told.filter(({ at }) => at === window[index]?.at).flatMap(linesOf);
      return lines.length > 0 ? [{ role: 'user', text: lines.join('\n') }, message] : [message];
    });
    const earlier = [
      summary && tagged('summary', { of: 'the earlier conversation' }, summary),
      (summary || hasGap) &&
        `[Crewfold: older messages are not shown. They are whole in ${conversationFolder(conversation.id)}/, and search finds them.]`,
    ];
    const cue = conversation.kind === 'group' && `[Crewfold: it is your turn in this group, ${agent.id}.]`;
    const asUser = (text: string | false | undefined): BrainMessage[] =>
      text ? [{ role: 'user', text }] : [];
    const dialog = [...earlier.flatMap(asUser), ...messages];
    return {
      instructions,
      newest: dialog.length - Number(dialog.at(-1)?.role === 'user'),
      messages: [...dialog, ...references.flatMap(({ text }) => asUser(text)), ...asUser(cue)],
      window,
      told,
      outside: [...window, ...references].some(({ outside }) => outside),
    };
  });
}

export async function concealed(prompt: Pick<Prompt, 'instructions' | 'messages'>, conceal: Conceal) {
  const messages: BrainMessage[] = [];
  for (const message of prompt.messages) messages.push({ ...message, text: await conceal(message.text) });
  return { instructions: await conceal(prompt.instructions), messages };
}

/** What the `#` names in a message stand for: the end of a conversation, or a text file. */
async function referenced({ team, agent, conversation, cause }: Place, { text, conceal }: PromptSources) {
  // Only the user can hand over what is another agent's alone.
  const screen = new Screen(team, !cause || cause.from === 'user' ? 'user' : { agent: agent.id });
  const exists = (name: string) =>
    name !== conversation.id && (team.queue.files.has(name) || conversationOf(team, name));
  const found: { text: string; outside: boolean }[] = [];
  for (const name of referencesIn(text).filter(exists).slice(0, MAX_REFERENCES)) {
    const [file] = await team.queue.contents([name]);
    const messages = file ? [] : await lastMessages(team, name, REFERENCE_MESSAGES);
    const whole = file
      ? (textOf(file.bytes) ?? '[It is not text.]')
      : messages.map(({ role, agent = role, text }) => `${agent}: ${text}`).join('\n\n');
    const isHidden = file ? screen.hides(name, whole) : await hidesConversation(team, screen, name);
    if (isHidden) continue;
    // Before the cut, which could leave too little of a secret to know it by.
    const safe = await conceal(whole);
    const part = file ? safe.slice(0, REFERENCE_CHARACTERS) : safe.slice(-REFERENCE_CHARACTERS);
    const shows =
      part === safe && file
        ? undefined
        : `only a part; the rest is in ${file ? name : `${conversationFolder(name)}/`}`;
    const outside = isAttachment(name) || messages.some((message) => message.outside);
    found.push({ text: tagged('reference', { name, shows }, part.toWellFormed()), outside });
  }
  return found;
}

async function hidesConversation(team: Team, screen: Screen, name: string): Promise<boolean> {
  const paths = team.queue.pathsWithin(conversationFolder(name));
  const files = await team.queue.contents(paths);
  return paths.some((path, at) => screen.hides(path, files[at] && textOf(files[at].bytes)));
}
