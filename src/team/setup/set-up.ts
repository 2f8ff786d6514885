import { type Draft, USER } from '../../engine/changes/change.ts';
import { readDocument } from '../../engine/documents/document.ts';
import { patchFields } from '../../engine/documents/patch.ts';
import { sameValue } from '../../engine/documents/values.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { type Content, textOf } from '../../engine/files/content.ts';
import { LISTS } from '../settings/lists.ts';
import { FORMAT, SETTINGS_PATH, Settings } from '../settings/settings.ts';
import type { Team } from '../team.ts';
import { MAIN_BOT, STARTER_FILES } from './starter-files.ts';

/** Entries in a list merge as a set, while two edits that each add the list itself overlap. */
const EMPTY_LISTS = Object.fromEntries(LISTS.map((list) => [list, []]));

export type Host = NonNullable<Settings['host']>;

/** The host that `settings.json` names. It is needed before the views are, to know what this device may do. */
export function hostNamedIn(file: Content | undefined): Host | undefined {
  const { fields } = readDocument((file && textOf(file.bytes)) ?? '{}', 'json');
  if (Number(fields.format) > FORMAT) {
    const message = `This folder has format ${fields.format}, and this Crewfold reads format ${FORMAT}. Update Crewfold.`;
    throw new CrewfoldError('failed', 'format-unknown', message);
  }
  return Settings.shape.host.safeParse(fields.host).data;
}

/** Names the host in `settings.json`. A folder that never had one also gets the starting team. */
export async function setUp(
  team: Team,
  host: Host,
  { newRepository }: { newRepository: boolean },
): Promise<void> {
  const isNew = host.term === 1;
  const summary = isNew ? 'Set up the team' : 'Take over as host';
  await team.queue.change({ author: USER, summary }, async (draft) => {
    // Without this, git would convert line ends on some systems, and commits would differ from the files.
    const files = { ...(isNew && STARTER_FILES), ...(newRepository && { '.gitattributes': '* -text\n' }) };
    for (const [path, text] of Object.entries(files)) {
      if (!(await draft.read(path)) && !team.queue.refusal(path)) draft.write(path, text);
    }
    await nameHost(draft, host);
  });
}

async function nameHost(draft: Draft, host: Host): Promise<void> {
  const wanted = { format: FORMAT, host, mainBot: MAIN_BOT };
  const file = await draft.read(SETTINGS_PATH);
  if (!file) return draft.write(SETTINGS_PATH, `${JSON.stringify({ ...wanted, ...EMPTY_LISTS }, null, 2)}\n`);
  const text = textOf(file.bytes);
  const { fields, problems } = readDocument(text ?? '', 'json');
  const error = problems.find(({ severity }) => severity === 'error');
  if (text === undefined || error) {
    const cause = text === undefined ? 'it is not UTF-8 text' : `line ${error?.line}: ${error?.message}`;
    throw new CrewfoldError('failed', 'unreadable-file', `Fix ${SETTINGS_PATH} first; ${cause}`);
  }
  const edits = Object.entries(wanted).flatMap(([key, value]) =>
    key === 'host' || !(key in fields) ? [{ key: [key], value }] : [],
  );
  draft.write(SETTINGS_PATH, patchFields(text, 'json', edits));
}

/** Before joining another host: settings that hold only what set-up wrote would be a needless second version. */
export async function giveUpSettings(team: Team): Promise<void> {
  await team.queue.change({ author: USER }, async (draft) => {
    const file = await draft.read(SETTINGS_PATH);
    const { format, host, mainBot, ...own } = readDocument((file && textOf(file.bytes)) ?? '', 'json').fields;
    if (format && host && mainBot === MAIN_BOT && sameValue({ ...EMPTY_LISTS, ...own }, EMPTY_LISTS))
      draft.remove(SETTINGS_PATH);
  });
}
