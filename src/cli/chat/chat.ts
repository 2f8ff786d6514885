import { once } from 'node:events';
import { readAdvert } from '../../device/advert.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Door } from '../door.ts';
import { Screen } from './screen.ts';
import { Session } from './session.ts';
import { SLASHES } from './slash.ts';

const CATCH_UP_MS = 1000;

/** With no hub running, the chat is one for as long as it lasts. */
export async function chat(door: Door, to: string | undefined): Promise<void> {
  const own = readAdvert(door.location)?.serving ? undefined : await import('../own.ts');
  let screen: Screen | undefined;
  const hub = await own?.startHub(door.location, {}, (message) => screen?.line(message, 'yellow'));
  try {
    const dialogs = await door.get<ResultOf<'dialogs'>>('dialogs', { all: true });
    const agents = await door.get<{ id: string; name?: string }[]>('agents');
    const isNamed = (...names: (string | undefined)[]) =>
      names.some((name) => name?.toLowerCase() === to?.toLowerCase());
    const dialog = to
      ? dialogs.find(({ id, title }) => isNamed(id, title))
      : (await door.get<ResultOf<'dialogs'>>('dialogs'))[0];
    const agent = dialog ? undefined : agents.find(({ id, name }) => isNamed(id, name));
    const id = dialog?.id ?? agent?.id;
    if (!id)
      throw new CrewfoldError(
        'not-found',
        'no-agent',
        `There is no agent or conversation "${to}". See \`crewfold dialogs\`.`,
      );
    const words = [
      ...[...Object.keys(SLASHES), 'quit'].map((name) => `/${name}`),
      ...agents.map(({ id }) => (dialogs.some((it) => it.id === id) ? `@<bot:${id}>` : `@<agent:${id}>`)),
      ...dialogs.filter(({ kind }) => kind !== 'dialog').map(({ id }) => `#${id}`),
    ];
    screen = new Screen(() => words);
    const session = new Session(
      door,
      screen,
      id,
      dialog?.kind === 'group' ? undefined : (dialog?.members[0] ?? id),
    );
    hub?.stopped.addEventListener('abort', () => screen?.input.close());
    if (screen.isTerminal) await converse(session, dialog?.title ?? `${id}, started fresh`);
    else for await (const line of screen.input) if ((await handle(session, line)) === 'quit') break;
  } finally {
    screen?.input.close();
    await hub?.close();
  }
}

async function converse(session: Session, title: string): Promise<void> {
  const { screen } = session;
  const { input } = screen;
  const closed = once(input, 'close');
  screen.onMessage(async (text) => {
    if ((await handle(session, text)) === 'quit') input.close();
  });
  input.on('SIGINT', () => {
    if (session.awaited > 0) void handle(session, '/stop');
    else if (input.line === '') input.close();
    else for (const name of ['e', 'u']) input.write(null, { ctrl: true, name });
  });
  screen.line(`${title}. /help lists commands, and Ctrl+D leaves.\n`, 'dim');
  let looking = session.catchUp(true);
  const timer = setInterval(() => {
    looking = looking.then(() => session.catchUp());
  }, CATCH_UP_MS);
  await closed;
  clearInterval(timer);
  await looking;
  if (session.awaited > 0) screen.line('Waiting for the reply. Ctrl+C stops it.', 'dim');
  await session.answered();
  screen.line();
}

async function handle(session: Session, text: string): Promise<'quit' | undefined> {
  const [, name, argument = ''] = /^\/([a-z]+)(?:[ \t]+(.*))?$/i.exec(text.trim()) ?? [];
  if (name === 'quit' || name === 'exit') return 'quit';
  if (name) {
    const slash = Object.hasOwn(SLASHES, name) ? SLASHES[name] : undefined;
    const run = async () => (slash ? slash.run(session, argument) : `There is no /${name}. See /help.`);
    const answer = await run().catch(messageOf);
    if (answer) session.screen.line(`${answer}\n`, 'dim');
  } else if (text.trim()) {
    const attachments = session.attachments.splice(0);
    await session.ask('say', {
      agent: session.to,
      text: text.replace(/^\/\//, '/'),
      ...(attachments.length > 0 && { attachments }),
    });
  }
  return undefined;
}
