import type { Diagnostic } from '../../engine/diagnostic.ts';
import { formatOf, readDocument } from '../../engine/documents/document.ts';
import { textOf } from '../../engine/files/content.ts';
import { asSpelt } from '../../engine/views/read-item.ts';
import { allAgents } from '../agents/definitions.ts';
import { avatarOf } from '../agents/face.ts';
import { type Fault, faultWith, unknownNames } from '../agents/faults.ts';
import { isSameName, settingsOf } from '../settings/lists.ts';
import { SETTINGS_PATH } from '../settings/settings.ts';
import type { Team } from '../team.ts';
import type { Tool } from '../turns/tool.ts';
import { mainBot, seatedBots, seatsOf } from './roster.ts';

/** What is wrong between files: names that stand for nothing, and more bots than seats. */
export async function checkRoster(team: Team, tools: readonly Tool[]): Promise<Diagnostic[]> {
  const agents = allAgents(team);
  const found = new Map<string, Fault[]>([[SETTINGS_PATH, settingsFaults(team)]]);
  for (const agent of agents) {
    const { image } = avatarOf(agent);
    const missing = image && !image.includes('://') && !team.queue.files.has(image) ? [image] : [];
    found.set(agent.path, [
      ...unknownNames(team, agent, tools),
      ...faultWith('avatar', 'image-missing', missing, 'which is no file in the folder'),
    ]);
  }
  for (const { path, holders = [] } of team.views.collection('skills').list()) {
    const unknown = holders.filter((name) => name !== '*' && !agents.some(({ id }) => isSameName(id, name)));
    found.set(
      path,
      faultWith('holders', 'agent-unknown', unknown, "which is no agent's id; see `crewfold list agents`"),
    );
  }

  const diagnostics: Diagnostic[] = [];
  for (const [path, faults] of found) {
    if (faults.length === 0) continue;
    const [content] = await team.queue.contents([path]);
    const { lineOf, fields } = readDocument(
      (content && textOf(content.bytes)) ?? '',
      formatOf(path) ?? 'markdown',
    );
    for (const { field, ...fault } of faults)
      diagnostics.push({ path, line: lineOf(asSpelt(fields, [field])), severity: 'warning', ...fault });
  }
  return diagnostics;
}

function settingsFaults(team: Team): Fault[] {
  const named = settingsOf(team)?.mainBot;
  const [bots, seats] = [seatedBots(team).length, seatsOf(team)];
  const message = `there are ${bots} bots and ${seats} seats; raise seats, or unseat or archive a bot`;
  return [
    ...faultWith(
      'mainBot',
      'no-main-bot',
      named && !mainBot(team) ? [named] : [],
      'which is no bot with a seat; choose one with `crewfold bot main <id>`',
    ),
    ...(bots > seats ? [{ field: 'seats', code: 'seats-exceeded', message }] : []),
  ];
}
