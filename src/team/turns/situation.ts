import { allAgents } from '../agents/definitions.ts';
import { standingOf } from '../bots/roster.ts';
import type { Message } from '../conversations/transcript.ts';
import { OPEN_TASKS, openTaskLines } from '../delegation/open-tasks.ts';
import type { Status } from '../tasks/task.ts';
import { momentOf, timeZoneOf } from '../team.ts';
import type { Place } from './tool.ts';

const CLOCK_MS = 10 * 60 * 1000;

export interface Surroundings {
  /** The turns under way. */
  working: { agent: string; conversation: string }[];
  /** The names of the machines that are online. */
  online: string[];
  /** The agent's own that are under way or not acknowledged. */
  tasks: Status[];
}

/** What a turn was told beside one message, which is named by its `at`. */
export interface Told {
  at: string;
  clock?: { text: string; time: number };
  status?: string;
}

/** Adds what has changed to what the agent was told before. Earlier lines stay where they were, for caching. */
export function nextTold(
  before: Told[],
  window: Message[],
  place: Place,
  around: Surroundings,
  now: Date,
): Told[] {
  const shown = new Set(window.map(({ at }) => at));
  const kept = before.filter(({ at }) => shown.has(at));
  const since = now.getTime() - (kept.findLast(({ clock }) => clock)?.clock?.time ?? Number.NaN);
  const clock =
    since >= 0 && since < CLOCK_MS ? undefined : { text: clockLine(place, now), time: now.getTime() };
  const last = kept.findLast((told) => told.status)?.status;
  const tasks =
    around.tasks.length > 0 || last?.includes(OPEN_TASKS) ? `\n${openTaskLines(around.tasks)}` : '';
  const status = statusOf(place, around) + tasks;
  const isNews = status !== last;
  return clock || isNews
    ? [...kept, { at: window.at(-1)?.at ?? '', clock, status: isNews ? status : undefined }]
    : kept;
}

export const linesOf = ({ clock, status }: Told): string[] => [clock?.text ?? [], status ?? []].flat();

function clockLine({ team }: Place, now: Date): string {
  const { date, time } = momentOf(team, now);
  const weekday = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'][
    new Date(date).getUTCDay()
  ];
  return `[Now: ${weekday} ${date} ${time}, ${timeZoneOf(team)}]`;
}

function statusOf({ team, agent, conversation }: Place, { working, online }: Surroundings): string {
  const { id, kind, members } = conversation;
  const here = {
    dialog: 'your own dialog with the user',
    job: `the job ${id}, for which you were started fresh; your last reply is its result`,
    group: `the group chat ${id}, with the user and ${members.join(', ')}; write @<bot:id> only if a member must answer you`,
    setup: `the chat ${id}, to set up a new bot with the user`,
  }[kind];
  const busyIn = (who: string) =>
    working.flatMap((turn) => (turn.agent === who && turn.conversation !== id ? turn.conversation : []));
  const colleagues = allAgents(team).flatMap((other) => {
    if (other.id === agent.id || standingOf(team, other.id) !== 'bot') return [];
    return `${other.id} is ${busyIn(other.id).length > 0 ? `working in ${busyIn(other.id).join(', ')}` : 'free'}`;
  });
  return [
    '[You now]',
    `This is ${here}.`,
    busyIn(agent.id).length > 0 && `You are also working in: ${busyIn(agent.id).join(', ')}.`,
    colleagues.length > 0 && `Colleagues: ${colleagues.join('; ')}.`,
    `Machines online: ${online.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
