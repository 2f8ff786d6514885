import { USER } from '../../engine/changes/change.ts';
import type { Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import type { Team } from '../team.ts';
import type { Agent } from './agent.ts';
import { BUILT_IN_FILES } from './built-ins.ts';

/** Writes the user's copy of a built-in that has no file. */
export async function ensureFile({ draft }: Work, { id, path, builtIn }: Agent): Promise<void> {
  const text = builtIn && BUILT_IN_FILES.get(id);
  if (text && !(await draft.read(path))) draft.write(path, text);
}

/** Patches a definition for the user. A key may be a dotted path, and `undefined` removes it. */
export function changeFields(team: Team, agent: Agent, fields: Record<string, unknown>): Promise<void> {
  const summary = `Set ${Object.keys(fields).join(', ')} in ${agent.path}`;
  return team.queue.change({ author: USER, summary }, async (draft) => {
    await ensureFile({ team, draft }, agent);
    await patch({ team, draft }, agent.path, fields);
  });
}
