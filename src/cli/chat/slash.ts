import { homedir } from 'node:os';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { wayLine } from '../commands/turns.ts';
import { attachAll } from '../reply.ts';
import { counted, table } from '../terminal.ts';
import type { Session } from './session.ts';

interface Slash {
  usage: string;
  does: string;
  /** Returns what to print. */
  run(session: Session, argument: string): Promise<string | undefined> | string;
}

const MODES = ['auto', 'fast', 'balanced', 'deep'];
const NO_ONE_AGENT = 'That is for the dialog of one agent, and this is a group.';

async function think({ door, agent }: Session, fields: Record<string, string | null>): Promise<string> {
  return agent
    ? wayLine(await door.post<ResultOf<'thinking'>>('thinking', { agent, ...fields }))
    : NO_ONE_AGENT;
}

async function answerCard(session: Session, answer: boolean): Promise<string> {
  if (!session.card) return 'No card is shown. `crewfold card` lists them all.';
  const { state, subject, conversation } = await session.door.post<ResultOf<'answerCard'>>('cards/answer', {
    id: session.card,
    answer,
  });
  session.card = undefined;
  const dialogs = await session.door.get<ResultOf<'dialogs'>>('dialogs', { all: true });
  // A set-up chat has become the new bot's dialog.
  if (!subject || !conversation || dialogs.some(({ id }) => id === session.to))
    return `The card is ${state}.`;
  [session.to, session.agent] = [subject, subject];
  return `${subject} is on the team, and this is now its dialog.`;
}

const chosen = (field: string, value: string) =>
  value ? { [field]: ['auto', 'default'].includes(value) ? null : value } : {};

export const SLASHES: Record<string, Slash> = {
  brain: {
    usage: '[name | auto]',
    does: 'choose who answers first here, or list the brains',
    async run(session, name) {
      const brains = await session.door.get<ResultOf<'listBrains'>>('brains');
      const list = table(brains.map((it) => [it.name, it.problem ?? 'ready']));
      return [!name && list, await think(session, chosen('brain', name))].filter(Boolean).join('\n');
    },
  },
  effort: {
    usage: '[mode | level]',
    does: `${MODES.join(', ')}, or an exact effort such as high`,
    run: (session, level) =>
      think(session, MODES.includes(level) ? { mode: level } : chosen('effort', level)),
  },
  model: {
    usage: '[model | auto]',
    does: 'choose an exact model',
    run: (session, model) => think(session, chosen('model', model)),
  },
  attach: {
    usage: '<file>',
    does: 'send a file with the next message',
    async run(session, typed) {
      if (!typed) return 'Say which file, as in /attach notes.txt.';
      // A terminal quotes or escapes the path of a file that is dropped on it.
      const file = typed
        .replace(/^(['"])(.*)\1$/, '$2')
        .replaceAll('\\ ', ' ')
        .replace(/^~(?=\/)/, homedir());
      session.attachments.push(...((await attachAll(session.door, session.to, [file])) ?? []));
      return `${counted(session.attachments.length, 'file')} will go with your next message.`;
    },
  },
  stop: {
    usage: '',
    does: 'stop the turn, as Ctrl+C does',
    async run({ door, to }) {
      const { stopped } = await door.post<ResultOf<'stop'>>('stop', { agent: to });
      return stopped.length > 0 ? undefined : 'No turn is running.';
    },
  },
  withdraw: {
    usage: '',
    does: 'take back your last undelivered message',
    async run({ door, undelivered }) {
      const id = undelivered.at(-1);
      if (!id) return 'No message of yours is undelivered.';
      const { text } = await door.post<ResultOf<'withdraw'>>('withdraw', { id });
      if (undelivered.at(-1) === id) undelivered.pop();
      return `Withdrawn: ${text}`;
    },
  },
  retry: {
    usage: '',
    does: 'have the last unanswered message taken up',
    async run(session) {
      const runs = await session.door.get<ResultOf<'unanswered'>>('unanswered');
      const ref = runs.findLast(({ conversation }) => conversation === session.to)?.key;
      return ref ? void (await session.ask('retry', { ref })) : 'Everything here has been answered.';
    },
  },
  undo: {
    usage: '',
    does: 'reverse what the last turn of this chat did to files',
    async run({ door, lastTurn }) {
      if (!lastTurn) return 'There has been no turn in this chat.';
      const { files } = await door.post<ResultOf<'undo'>>('undo', { ref: lastTurn });
      return files.length > 0
        ? `Undone in ${files.map(({ path }) => path).join(', ')}.`
        : 'That turn changed no file.';
    },
  },
  yes: { usage: '', does: 'agree to the card that is shown', run: (session) => answerCard(session, true) },
  no: { usage: '', does: 'decline it', run: (session) => answerCard(session, false) },
  archive: {
    usage: 'yes [successor]',
    does: 'put this bot to sleep; the main bot needs a successor',
    async run({ door, agent }, argument) {
      const [answer, successor] = argument.split(/\s+/);
      if (!agent) return NO_ONE_AGENT;
      if (answer !== 'yes')
        return `${agent} would stop working and take no messages. Its dialog, notes and settings stay. Type /archive yes to do it.`;
      await door.post('bots/archive', { id: agent, successor });
      return `${agent} is archived. \`crewfold bot restore ${agent}\` brings it back.`;
    },
  },
  help: {
    usage: '',
    does: 'show this',
    run: () =>
      `${table([...Object.entries(SLASHES).map(([name, it]) => [`/${name} ${it.usage}`, it.does]), ['/quit', 'leave, as Ctrl+D does']])}
@<bot:id> or @<agent:name> sends a message to them too, and #name shows a conversation or a file. Tab completes.
End a line with \\ to go on in the next. Start a message with // if it begins with a slash.`,
  },
};
