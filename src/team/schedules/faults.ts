import type { Fault } from '../agents/faults.ts';
import type { Entry } from './entry.ts';
import { instantOf, isDateOnly, nextAfter, type Rule, TIME_OF_A_DATE, wallIn } from './times.ts';
import { exactText, instantsOf, wallOf, wallText } from './wall-clock.ts';
import { dateInWords } from './words.ts';

/** A fault, and what becomes of a file that is left with it. */
export interface Doubt extends Fault {
  meanwhile: string;
}

/** Why a rule names no one time, if it does not. */
export function doubtAbout(rule: Rule, now: number): Doubt | undefined {
  const { cron, at, zone } = rule;
  if (at === undefined) {
    if (nextAfter(rule, now) !== undefined) return undefined;
    const message = `cron is "${cron}", which fits no day from now on; check its day, month and year`;
    return { field: 'cron', code: 'cron-never', message, meanwhile: 'it does not run' };
  }
  const wall = wallIn(at);
  if (wall === undefined) return undefined;
  const doubt = (code: string, message: string, meanwhile: string) => ({
    field: 'at',
    code,
    message,
    meanwhile,
  });
  if (isDateOnly(at)) {
    const message = `at is ${at}, a date with no time; add one, as in ${at} 14:30`;
    return doubt('time-missing', message, `it runs at ${TIME_OF_A_DATE}`);
  }
  const instants = instantsOf(wall, zone);
  if (instants.length === 1) return undefined;
  const written = `at is ${wallText(wall)}, which the clocks in ${zone}`;
  if (instants.length === 0) {
    const after = wallText(wallOf(instantOf(at, zone), zone));
    return doubt('time-skipped', `${written} skip; write another time`, `it runs at ${after}`);
  }
  const choices = instants.map((instant) => exactText(instant, zone)).join(' or ');
  return doubt('time-ambiguous', `${written} show twice; write ${choices}`, 'it runs the first time');
}

export const inThePast = ({ at = '', zone }: Rule): string =>
  `at is ${dateInWords(instantOf(at, zone), zone)} (${zone}), which is past`;

export function lapseOf({ id, rule }: Entry): Fault {
  const ways = `give it a new time, run it with \`crewfold schedule run ${id}\`, or remove it`;
  const message = `${inThePast(rule)}, and was so when the schedule was written or switched on. It has not run; ${ways}`;
  return { field: 'at', code: 'time-past', message };
}

/** What is wrong with the times or the agent of a schedule that is still to run. */
export function faultsOf(entry: Entry, now: number): Fault[] {
  const faults: Fault[] = [];
  if (entry.standing === 'no-agent') {
    const message = `agent is ${JSON.stringify(entry.agent)}, which is no agent, so the schedule waits; see \`crewfold list agents\``;
    faults.push({ field: 'agent', code: 'agent-unknown', message });
  }
  if (entry.lacksChannel) {
    const message = `channel is ${JSON.stringify(entry.channel)}, which is no channel, so its results go to the inbox; see \`crewfold channel list\``;
    faults.push({ field: 'channel', code: 'channel-unknown', message });
  }
  const doubt = doubtAbout(entry.rule, now);
  if (doubt)
    faults.push({
      field: doubt.field,
      code: doubt.code,
      message: `${doubt.message}. As it is, ${doubt.meanwhile}`,
    });
  return faults;
}
