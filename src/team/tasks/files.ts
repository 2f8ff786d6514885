import type { Draft } from '../../engine/changes/change.ts';
import { patchFields } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import type { Machine } from '../machines/machines.ts';
import { shortId } from '../names.ts';
import type { Team } from '../team.ts';
import type { Status } from './task.ts';

export const taskFolder = (id: string): string => `tasks/${id}`;
export const statusPath = (id: string): string => `tasks/${id}/status.json`;
export const promptPath = (id: string, round: number): string => `tasks/${id}/prompt-${round}.txt`;

/** Without a round, the latest result. */
export const resultPath = (id: string, round?: number): string =>
  `tasks/${id}/result${round ? `-${round}` : ''}.md`;

export type StatusFields = { [Key in keyof Status]?: Status[Key] | undefined };

export const placeOf = ({ id, name, host }: Pick<Machine, 'id' | 'name' | 'host'>): StatusFields => ({
  machine: name,
  device: host ? undefined : id,
});

export const asFile = (text: string): string =>
  `${text.replaceAll('\0', '\ufffd').toWellFormed().trimEnd()}\n`;

export async function textIn({ queue }: Team, path: string): Promise<string | undefined> {
  const [content] = await queue.contents([path]);
  return (
    content &&
    textOf(content.bytes)
      ?.replace(/^\ufeff/, '')
      .replaceAll('\r\n', '\n')
  );
}

export function writeStatus(draft: Draft, id: string, fields: StatusFields): void {
  draft.write(statusPath(id), `${JSON.stringify({ id, ...fields }, null, 2)}\n`);
}

/** Changes only those fields. Refuses a file that cannot be read, and leaves it as it is. */
export async function patchStatus(team: Team, draft: Draft, id: string, fields: StatusFields): Promise<void> {
  const path = statusPath(id);
  const { bytes } = (await draft.read(path)) ?? {};
  if (!bytes) throw new CrewfoldError('not-found', 'no-task', `There is no file ${path}.`);
  const fault = team.views.problemsIn(path, bytes).find(isError);
  if (fault) throw new CrewfoldError('failed', 'unreadable-file', unreadable({ path, ...fault }));
  const edits = Object.entries(fields).map(([key, value]) => ({ key: [key], value }));
  draft.write(path, patchFields(textOf(bytes) ?? '', 'json', edits));
}

/** For what must be recorded even so: a file that cannot be patched is kept under another name. */
export async function forceStatus(team: Team, draft: Draft, id: string, fields: StatusFields): Promise<void> {
  try {
    await patchStatus(team, draft, id, fields);
  } catch (error) {
    const broken = await draft.read(statusPath(id));
    if (!broken) throw error;
    const { path: _, ...lastGood } = team.views.collection('tasks').get(id) ?? {};
    draft.write(`${taskFolder(id)}/status-broken-${shortId(4)}.txt`, broken.bytes);
    writeStatus(draft, id, { ...lastGood, ...fields });
  }
}

export const isError = ({ severity }: { severity: string }): boolean => severity === 'error';

export const unreadable = ({
  path,
  line,
  message,
}: {
  path: string;
  line: number;
  message: string;
}): string => `${path} cannot be read at line ${line}: ${message.replace(/\.?$/, '.')}`;
