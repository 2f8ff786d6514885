import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { findAgent } from '../agents/definitions.ts';
import { standingOf } from '../bots/roster.ts';
import { conversationFolder } from '../layout.ts';
import { slugOf } from '../names.ts';
import type { Team } from '../team.ts';
import { startConversation } from './address.ts';

/** Starts a group chat, or gives the one of that title or id other members. */
export async function setGroup(team: Team, title: string, names: string[]) {
  const members = [...new Set(names.map((name) => botNamed(team, name)))];
  const groups = team.views.collection('conversations').list({ where: { kind: 'group' } });
  const old = groups.find((group) => group.title === title || group.id === title);
  if (old) {
    await team.set(old.path, { members });
    return { id: old.id, members };
  }
  return team.queue.change({ author: USER }, (draft) => {
    const stem = slugOf(title) || 'group';
    let id = stem;
    for (let number = 2; findAgent(team, id) || draft.isFolder(conversationFolder(id)); number++)
      id = `${stem}-${number}`;
    startConversation(draft, { id, kind: 'group', members, title, isNew: true });
    return { id, members };
  });
}

function botNamed(team: Team, name: string): string {
  const id = findAgent(team, name)?.id;
  if (id && standingOf(team, id) === 'bot') return id;
  throw new CrewfoldError(
    'not-found',
    'no-bot',
    `"${name}" is no bot with a seat. See \`crewfold list bots\`.`,
  );
}
