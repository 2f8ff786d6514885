import { z } from 'zod';
import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { definitionOf } from '../../team/agents/definitions.ts';
import { keyOf, wake } from '../../team/background/wake.ts';
import type { Operation } from '../../team/bots/operation.ts';
import { whyClosed } from '../../team/conversations/address.ts';
import { shortId } from '../../team/names.ts';
import { entriesOf, wakeningOf } from '../../team/schedules/entry.ts';
import { findEntry, pathOf } from '../../team/schedules/find.ts';
import { brokenSchedules } from '../../team/schedules/notices.ts';
import { add, change, ScheduleId } from '../../team/schedules/operations.ts';
import { schedules } from '../../team/schedules/schedule.ts';
import { Row, rowOf, standings } from '../../team/schedules/timetable.ts';
import { settingsOf } from '../../team/settings/lists.ts';
import { timeZoneOf } from '../../team/team.ts';
import { checkNotPaused } from '../../team/turns/stage.ts';
import type { Hub } from '../hub.ts';
import { deskOf } from '../schedules.ts';
import { type Action, defineAction } from './action.ts';
import { teamActions } from './team.ts';

const knowsZone = ({ role, team }: Hub) => role === 'host' || settingsOf(team)?.timezone !== undefined;

const ZONE_UNKNOWN =
  "It goes by the host's time zone, and is shown in this device's. `crewfold set settings.json timezone=<zone>` sets one for the team.";

const timetable = defineAction({
  method: 'GET',
  route: 'timetable',
  summary: 'List the schedules with their coming times, in plain words too.',
  input: z.object({
    schedule: ScheduleId.optional().describe('Only this one.'),
    count: z.coerce
      .number('use a whole number')
      .int('use a whole number')
      .min(1)
      .max(1000)
      .default(1)
      .describe('How many times of each.'),
  }),
  output: z.array(Row),
  async run(hub, { schedule, count }) {
    const [now, only] = [Date.now(), schedule === undefined ? undefined : pathOf(hub.team, schedule)];
    const broken = new Map(brokenSchedules(hub.team).map(({ path, text }) => [path, text]));
    const rows = new Map<string, Row>();
    for (const [path, text] of broken) {
      const blank = { agent: '', rule: '', timezone: '', prompt: '', next: [] };
      rows.set(path, { id: schedules.idOf(path), state: 'broken', ...blank, problems: [text] });
    }
    for (const { entry, mark, faults } of await standings(deskOf(hub), entriesOf(hub.team), now)) {
      if (only && only !== entry.path) continue;
      const problems = [broken.get(entry.path) ?? [], faults.map(({ message }) => `${message}.`)].flat();
      if (!entry.rule.timezone && !knowsZone(hub) && mark.next !== undefined) problems.push(ZONE_UNKNOWN);
      rows.set(entry.path, { ...(await rowOf(entry, now, count, mark)), problems });
    }
    return [...rows]
      .flatMap(([path, row]) => (only && only !== path ? [] : row))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  },
});

const runSchedule = defineAction({
  method: 'POST',
  route: 'schedules/run',
  summary: 'Fire a schedule now, also one that is paused. Its times stay as they are.',
  onHost: true,
  startsTurns: true,
  input: z.strictObject({ schedule: ScheduleId }),
  output: z.object({
    id: z.string(),
    agent: z.string(),
    key: z.string().describe('Of the run, as in `runs/`.'),
  }),
  async run(hub, { schedule }) {
    const { team } = hub;
    checkNotPaused(hub.turns.stage);
    return team.queue.change({ author: USER }, async (draft) => {
      const entry = findEntry(team, schedule);
      const { id: agent } = await definitionOf(team, entry.agent, draft);
      const closed = whyClosed(team, { id: agent, members: [agent] });
      if (closed) throw new CrewfoldError('conflict', 'archived', closed);
      if (deskOf(hub).isBusy(entry)) {
        const message = `The last run of ${entry.id} is under way, or still waits. See \`crewfold outbox\`.`;
        throw new CrewfoldError('conflict', 'busy', message);
      }
      const wakening = wakeningOf(entry, keyOf(entry.id, `now-${shortId()}`));
      await wake(hub, draft, { ...wakening, text: await hub.secrets.conceal(wakening.text) });
      return { id: entry.id, agent, key: wakening.key };
    });
  },
});

/** A time that is typed on a replica means that device's clock, and the host's may differ. */
function inOwnZone(operation: Operation): Action {
  const door = (teamActions as Record<string, Action>)[operation.name] as Action;
  return {
    ...door,
    run(hub, input, call) {
      const { schedule, cron, at, timezone } = input;
      const isTimed = !timezone && (cron ?? at) !== undefined && !knowsZone(hub);
      const isOpen = isTimed && !(schedule && findEntry(hub.team, String(schedule)).rule.timezone);
      return door.run(hub, isOpen ? { ...input, timezone: timeZoneOf(hub.team) } : input, call);
    },
  };
}

export const scheduleActions = {
  ...Object.fromEntries([add, change].map((operation) => [operation.name, inOwnZone(operation)])),
  ...{ timetable, runSchedule },
};
