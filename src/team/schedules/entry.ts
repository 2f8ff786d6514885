import { findAgent } from '../agents/definitions.ts';
import { keyOf, type Wakening } from '../background/wake.ts';
import { standingOf } from '../bots/roster.ts';
import { findChannel } from '../channels/posts.ts';
import { type Team, timeZoneOf } from '../team.ts';
import type { Schedule } from './schedule.ts';
import type { Rule } from './times.ts';

/** A schedule, with what the rest of the folder makes of it. */
export interface Entry {
  id: string;
  path: string;
  /** The id of its agent or of its channel's keeper, or the name as written if no agent goes by that. */
  agent: string;
  channel?: string | undefined;
  lacksChannel?: boolean;
  prompt: string;
  rule: Rule;
  standing: 'on' | 'paused' | 'archived' | 'no-agent';
}

/** The times of a schedule with an unknown agent still count, so that one runs late once the name is put right. */
export const isOn = ({ standing }: Entry): boolean => standing === 'on' || standing === 'no-agent';

export function entryOf(team: Team, schedule: Schedule, teamZone = timeZoneOf(team)): Entry {
  const { id, path, cron, at, timezone, channel, enabled, body } = schedule;
  const kept = channel === undefined ? undefined : findChannel(team, channel);
  const agent = findAgent(team, kept?.agent ?? schedule.agent)?.id;
  const ofAgent = !agent ? 'no-agent' : standingOf(team, agent) === 'archived' ? 'archived' : 'on';
  return {
    ...{ id, path, channel, agent: agent ?? kept?.agent ?? schedule.agent, prompt: body },
    lacksChannel: channel !== undefined && !kept,
    rule: { cron, at, timezone, zone: timezone ?? teamZone },
    standing: enabled ? ofAgent : 'paused',
  };
}

export function entriesOf(team: Team): Entry[] {
  const all = team.views.collection('schedules').list();
  const zone = all.length > 0 ? timeZoneOf(team) : undefined;
  return all.map((schedule) => entryOf(team, schedule, zone));
}

export const sourceOf = ({ id }: Entry): string => `schedules/${id}`;

export const wakeningOf = (entry: Entry, key: string): Wakening => ({
  key,
  source: sourceOf(entry),
  agent: entry.agent,
  channel: entry.channel,
  text: entry.prompt || `The schedule "${entry.id}" is due. It has no prompt.`,
});

/** As `weekly-menu@2025-03-14t083000z`. */
export const keyAt = (id: string, due: number): string =>
  keyOf(id, `${new Date(due).toISOString().slice(0, 19).replaceAll(':', '').toLowerCase()}z`);

/** What `keyAt` made a key from. `name` is what `keyOf(id, '')` gives. */
export function readKey(key: string): { name: string; due: number } | undefined {
  const [, name, date, ...clock] = /^(.+@)(\d{4}-\d\d-\d\d)t(\d\d)(\d\d)(\d\d)z$/.exec(key) ?? [];
  return name ? { name, due: Date.parse(`${date}T${clock.join(':')}Z`) } : undefined;
}
