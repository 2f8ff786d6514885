import { z } from 'zod';
import { readDocument } from '../../engine/documents/document.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { readDate } from '../../engine/views/dates.ts';
import type { Agent } from '../agents/agent.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { AgentId, defineOperation, type Operation, type Work } from '../bots/operation.ts';
import { patch, textToChange } from '../bots/patch.ts';
import { standingOf } from '../bots/roster.ts';
import { existingChannel, findChannel } from '../channels/posts.ts';
import { MAX_MESSAGE_CHARACTERS } from '../conversations/letter.ts';
import { shortId, slugOf } from '../names.ts';
import { TimeZone } from '../settings/time-zone.ts';
import { type Team, timeZoneOf } from '../team.ts';
import { doubtAbout, inThePast } from './faults.ts';
import { pathOf, scheduleAt } from './find.ts';
import { GRACE } from './mark.ts';
import { CronLine, schedules } from './schedule.ts';
import { nextAfter, type Rule } from './times.ts';
import { AT_FORMS, atFrom } from './typed-time.ts';

export const ScheduleId = z.string('say which schedule').trim().min(1).max(300).describe("A schedule's id.");

const Fields = z.strictObject({
  agent: AgentId.describe('The agent whose turn it starts.'),
  prompt: z
    .string('say what the agent should do')
    .trim()
    .min(1, 'say what the agent should do')
    .max(MAX_MESSAGE_CHARACTERS)
    .describe('What the agent is told each time. It must make sense with no dialog around it.'),
  cron: CronLine.optional().describe(
    'To repeat: minute, hour, day, month and weekday, as in "30 9 * * 1-5".',
  ),
  at: z.string().max(80).optional().describe(`To fire once: ${AT_FORMS}.`),
  timezone: TimeZone.optional().describe("Such as Europe/Berlin. By default the team's."),
  channel: z.string().trim().min(1).max(200).optional().describe('The channel that its result is posted to.'),
});

/** With a random end, so that two devices that are apart do not make the same one. */
export function nameFor(prompt: string): string {
  const words = slugOf(prompt.split(/\s+/, 4).join(' '));
  return `${words || 'schedule'}-${shortId(4)}`;
}

const refusal = (code: string, message: string) => new CrewfoldError('usage', code, `${message}.`);

/** Refuses times that are past or have two meanings. Returns `at` as it is to be written. */
function checked(team: Team, { cron, at: typed, timezone }: Omit<Rule, 'zone'>): string | undefined {
  if ((cron === undefined) === (typed === undefined))
    throw refusal('bad-input', 'Give cron to repeat it, or at to fire it once, and not both');
  const [zone, now] = [timezone ?? timeZoneOf(team), Date.now()];
  const at = typed === undefined ? undefined : atFrom(typed, zone, now);
  const reading = readDate(at ?? '');
  const rule = { cron, zone, at: 'iso' in reading ? reading.iso : undefined };
  if (at !== undefined && !rule.at) throw refusal('date-invalid', `at is ${at}, which is too far off`);
  const doubt = doubtAbout(rule, now);
  if (doubt) throw refusal(doubt.code, doubt.message);
  if (nextAfter(rule, now - GRACE) === undefined) throw refusal('time-past', inThePast(rule));
  return at;
}

async function awakeAgent({ team, draft }: Work, name: string): Promise<string> {
  const { id } = await definitionOf(team, name, draft);
  if (standingOf(team, id) !== 'archived') return id;
  const message = `${id} is archived, so its schedules do not fire. Bring it back with \`crewfold bot restore ${id}\`.`;
  throw new CrewfoldError('conflict', 'archived', message);
}

/** A channel's keeper is woken in the agent's place, so it counts too. */
function clearanceFor(
  team: Team,
  asker: Agent,
  ...concerned: ({ agent?: string; channel?: string } | undefined)[]
) {
  const names = concerned.flatMap((it) => [
    it ? it.agent : '',
    it?.channel && findChannel(team, it.channel)?.agent,
  ]);
  return names.every((name) => name === undefined || findAgent(team, name)?.id === asker.id)
    ? 'self'
    : 'main';
}

const basis = (team: Team, { schedule }: { schedule: string }) => scheduleAt(team, pathOf(team, schedule));

export const add = defineOperation({
  name: 'schedules/add',
  summary: 'Add a schedule that repeats, or fires once. No file is replaced.',
  input: Fields.extend({
    name: z.string().trim().min(1).max(200).optional().describe('Its id. By default made from the prompt.'),
  }),
  isRoutine: true,
  title: ({ name, agent }) => (name ? `Add the schedule ${slugOf(name)}` : `Add a schedule for ${agent}`),
  clearance: clearanceFor,
  async apply(work, { name, prompt, cron, timezone, ...input }) {
    const { team, draft } = work;
    const at = checked(team, { cron, at: input.at, timezone });
    const agent = await awakeAgent(work, input.agent);
    const channel = input.channel && existingChannel(team, input.channel).id;
    const id = name === undefined ? nameFor(prompt) : slugOf(name);
    if (!id) throw refusal('bad-input', 'The name needs a letter or a digit');
    const path = `schedules/${id}.md`;
    const isTwin = (other: string) => other.normalize().toLowerCase() === path;
    if ((await draft.read(path)) || team.queue.pathsWithin('schedules').some(isTwin)) {
      const message = `There is a schedule ${id} already. Choose another name, or use \`crewfold schedule change ${id}\`.`;
      throw new CrewfoldError('conflict', 'name-taken', message);
    }
    draft.write(path, composeMarkdown({ agent, cron, at, timezone, channel }, `${prompt}\n`));
    return id;
  },
});

export const change = defineOperation({
  name: 'schedules/change',
  summary: 'Change, pause or resume a schedule. Only the bytes of what is given change.',
  input: Fields.partial().extend({
    schedule: ScheduleId,
    enabled: z.boolean().optional().describe('False pauses it, and true resumes it.'),
  }),
  isRoutine: true,
  title({ schedule, enabled, ...rest }) {
    const isSwitch = enabled !== undefined && Object.values(rest).every((value) => value === undefined);
    return `${isSwitch ? (enabled ? 'Resume' : 'Pause') : 'Change'} the schedule ${schedule}`;
  },
  clearance: (team, asker, input) => clearanceFor(team, asker, basis(team, input), input),
  basis,
  async apply(work, { schedule, prompt, agent, enabled, ...given }) {
    const path = pathOf(work.team, schedule);
    await textToChange(work, path);
    const old = scheduleAt(work.team, path);
    const fields: Record<string, unknown> = Object.fromEntries(
      Object.entries(given).filter(([, value]) => value !== undefined),
    );
    const timezone = given.timezone ?? old?.timezone;
    if (given.cron !== undefined || given.at !== undefined)
      Object.assign(fields, { cron: given.cron, at: checked(work.team, { ...given, timezone }) });
    else if (given.timezone) checked(work.team, { cron: old?.cron, at: old?.at, timezone });
    if (agent !== undefined) fields.agent = await awakeAgent(work, agent);
    if (given.channel) fields.channel = existingChannel(work.team, given.channel).id;
    if (enabled !== undefined && enabled !== old?.enabled) fields.enabled = enabled;
    await patch(work, path, fields);
    if (prompt !== undefined && prompt !== old?.body) await replacePrompt(work, path, prompt);
    return schedules.idOf(path);
  },
});

async function replacePrompt(work: Work, path: string, prompt: string): Promise<void> {
  const text = await textToChange(work, path);
  const [lineEnd = '\n'] = /\r\n?|\n/.exec(text) ?? [];
  const head = text.split(/(?<=\n|\r(?!\n))/, readDocument(text, 'markdown').bodyLine - 1).join('');
  const body = `${/[\r\n]$/.test(head) ? '' : '\n'}${prompt}\n`;
  work.draft.write(path, head + body.replace(/\r?\n/g, lineEnd));
}

export const remove = defineOperation({
  name: 'schedules/remove',
  summary: 'Remove a schedule.',
  input: z.strictObject({ schedule: ScheduleId }),
  isRoutine: true,
  title: ({ schedule }) => `Remove the schedule ${schedule}`,
  clearance: (team, asker, input) => clearanceFor(team, asker, basis(team, input)),
  basis,
  async apply({ team, draft }, { schedule }) {
    const path = pathOf(team, schedule);
    draft.remove(path);
    return schedules.idOf(path);
  },
});

export const scheduleOperations: readonly Operation[] = [add, change, remove];
