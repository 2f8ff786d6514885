import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import { mainBot } from '../bots/roster.ts';
import { request } from '../cards/request.ts';
import { slugOf } from '../names.ts';
import { TimeZone } from '../settings/time-zone.ts';
import { timeZoneOf } from '../team.ts';
import { defineTool, type Tool, type TurnContext } from '../turns/tool.ts';
import { type Entry, entriesOf } from './entry.ts';
import { findEntry } from './find.ts';
import { add, change, nameFor, remove } from './operations.ts';
import { CronLine } from './schedule.ts';
import { runsWithinAMinute } from './times.ts';
import { rowOf } from './timetable.ts';
import { atFrom } from './typed-time.ts';

const PROMPT_SHOWN = 300;
const aliases = ['schedules'];

/** Plain texts, as a model's tools must have. The operation checks them. */
const Times = {
  cron: z
    .string()
    .optional()
    .describe(add.input.shape.cron.description ?? ''),
  timezone: z
    .string()
    .optional()
    .describe(add.input.shape.timezone.description ?? ''),
};

/** "In an hour" counts from now, and not from whenever a card gets its yes. */
function settled(given: { cron?: string; at?: string; timezone?: string }, zone: string) {
  const { cron, timezone } = parsed(
    z.object({ cron: CronLine.optional(), timezone: TimeZone.optional() }),
    given,
  );
  if (cron && runsWithinAMinute(cron))
    throw new CrewfoldError('usage', 'cron-frequent', 'That is more than once a minute. Use five fields.');
  return given.at === undefined ? {} : { at: atFrom(given.at, timezone ?? zone, Date.now()) };
}

async function lineOf(entry: Entry): Promise<string> {
  const { id, agent, state, rule, timezone, next } = await rowOf(entry, Date.now(), 1);
  const outlook = state === 'on' ? `It runs next: ${next[0]?.words}.` : `It does not run (${state}).`;
  return `${id}, for ${agent}: ${rule} (${timezone})${entry.rule.cron ? `, cron "${entry.rule.cron}"` : ''}. ${outlook}`;
}

/** Adds the next time, unless nothing changed, as when it takes a card. */
async function withNextTime(
  { team }: TurnContext,
  path: string,
  ask: () => Promise<string>,
): Promise<string> {
  const before = team.queue.files.get(path)?.hash;
  const answer = await ask();
  return team.queue.files.get(path)?.hash === before
    ? answer
    : `Saved ${await lineOf(findEntry(team, path))}`;
}

const setSchedule = defineTool({
  name: 'set_schedule',
  aliases,
  description:
    'Set a reminder (at) or a repeating job (cron). When it is due you get the prompt, and the user gets your ' +
    'reply in the inbox. Tell the user the time that this returns.',
  input: add.input.omit({ name: true }).extend({
    ...Times,
    agent: z.string().optional().describe('By default you. Only the main bot can name another.'),
  }),
  async run(input, turn) {
    const name = slugOf(nameFor(input.prompt));
    const given = { ...input, ...settled(input, timeZoneOf(turn.team)), name };
    const agent = input.agent ?? turn.agent.id;
    return withNextTime(turn, `schedules/${name}.md`, () => request(turn, add, { ...given, agent }));
  },
});

const changeSchedule = defineTool({
  name: 'change_schedule',
  aliases,
  description: 'Move, reword, pause or resume a schedule. Give only what changes.',
  input: change.input.extend(Times),
  async run(input, turn) {
    const { id, path, rule } = findEntry(turn.team, input.schedule);
    const given = { ...input, ...settled(input, rule.zone), schedule: id };
    return withNextTime(turn, path, () => request(turn, change, given));
  },
});

const cancelSchedule = defineTool({
  name: 'cancel_schedule',
  aliases,
  description: 'Remove a reminder or a repeating job.',
  input: remove.input,
  run: (input, turn) => request(turn, remove, input),
});

const listSchedules = defineTool({
  name: 'list_schedules',
  aliases,
  description: "List your reminders and repeating jobs, with their next times. The main bot sees everyone's.",
  input: z.strictObject({}),
  onlyReads: true,
  async run(_input, { team, agent, conceal }) {
    const lines: string[] = [];
    for (const entry of entriesOf(team)) {
      const isOver = (await rowOf({ ...entry, standing: 'on' }, Date.now(), 1)).state === 'past';
      if (isOver || (entry.agent !== agent.id && mainBot(team) !== agent.id)) continue;
      const prompt = (await conceal(entry.prompt)).slice(0, PROMPT_SHOWN).toWellFormed();
      lines.push(`- ${await lineOf(entry)} Prompt: ${JSON.stringify(prompt)}`);
    }
    return lines.join('\n') || 'No schedule has a time to come.';
  },
});

export const scheduleTools: readonly Tool[] = [setSchedule, listSchedules, changeSchedule, cancelSchedule];
