import { Serial } from '../../engine/changes/serial.ts';
import { messageOf } from '../../engine/errors.ts';
import { HUB } from '../../team/conversations/letter.ts';
import { leaveNote } from '../../team/inbox/leave-note.ts';
import { DEFAULT_TIME, nightDue, SETTLING_MS } from '../../team/memory/tidy/nights.ts';
import type { Report } from '../../team/memory/tidy/report.ts';
import { keepTime } from '../../team/schedules/keep-time.ts';
import { settingsOf } from '../../team/settings/lists.ts';
import { timeZoneOf } from '../../team/team.ts';
import type { Hub } from '../hub.ts';
import { stageOf } from '../turns.ts';

const NIGHTS = 'memory/tidy/nights';

/** In device state, so that a night with nothing to do writes nothing in the folder. */
interface Nights {
  /** The host's. Nights before a take-over were the old host's to run. */
  term: number | undefined;
  /** Every night up to this instant has been dealt with. */
  until: number;
  last?: string | undefined;
  /** The user has heard that tidying is in trouble, and it has not got through since. */
  isTold?: boolean | undefined;
}

const lanes = new WeakMap<Hub, Serial>();

/** Waits for a tidying that is under way. */
export function tidyMemory(
  hub: Hub,
  options: { signal: AbortSignal; dryRun?: boolean | undefined; key?: string },
): Promise<Report> {
  hub.requireHost();
  const lane = lanes.get(hub) ?? new Serial();
  lanes.set(hub, lane);
  const busy = () => hub.working.map(({ conversation }) => conversation.id);
  return lane.run(async () =>
    (await import('../../team/memory/tidy/tidy.ts')).tidy(stageOf(hub), { ...options, busy }),
  );
}

/** Returns a function to be called with the time, every few seconds while the machine is awake. */
export function nightWatch(hub: Hub): (now: number) => Promise<void> {
  const { team, state, history, runs } = hub;
  const save = (nights: Nights) => state.write(new Map([[NIGHTS, nights]]));
  let [awakeSince, lastLook] = [0, -Infinity];

  return async (now) => {
    if (Math.abs(now - lastLook) > SETTLING_MS) awakeSince = now;
    lastLook = now;
    const term = hub.device.data.host?.term;
    const nights = await state.get<Nights>(NIGHTS);
    if (!nights || nights.term !== term || nights.until > now) return save({ ...nights, term, until: now });
    const time = settingsOf(team)?.tidyAt ?? DEFAULT_TIME;
    if (time === 'off' || now - awakeSince < SETTLING_MS || history.pauseReason()) return;
    const night = nightDue(time, timeZoneOf(team), nights.until, now);
    if (!night) return;
    const [key, claimed] = [`tidy@${night}`, { ...nights, until: now, last: night }];
    await save(claimed);
    if (night === nights.last || (await runs.find(key))) return;

    const report = await tidyMemory(hub, { key, signal: hub.halted }).catch((error: unknown) => ({
      turn: null,
      warnings: [messageOf(error)],
    }));
    if (hub.halted.aborted || history.pauseReason()) return;
    const isTold = report.warnings.length > 0;
    // A summary has the warnings already.
    if (isTold && !nights.isTold && !report.turn) await warn(hub, report.warnings);
    await save({ ...claimed, isTold });
  };
}

async function warn({ team, secrets }: Hub, warnings: string[]): Promise<void> {
  const advice =
    'The work is kept for the next night. `crewfold set settings.json tidyAt=off` stops the tries.';
  const body = await secrets.conceal([...warnings, advice].join('\n\n'));
  await team.queue.change({ author: { name: HUB } }, (draft) =>
    leaveNote(draft, { kind: 'warning', title: 'The memory could not be tidied' }, body),
  );
}

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export function keepTidy(hub: Hub): Promise<void> {
  const look = nightWatch(hub);
  let trouble: string | undefined;
  const failed = (error: unknown) => {
    if (messageOf(error) !== trouble) hub.options.warn(`Tidying waits. ${messageOf(error)}`);
    trouble = messageOf(error);
  };
  return keepTime(() => look(Date.now()).then(() => Infinity), hub.halted, failed).ended;
}
