import type { Draft } from '../../engine/changes/change.ts';
import { leaveNote } from '../../team/inbox/leave-note.ts';
import { momentOf, type Team } from '../../team/team.ts';
import type { Watch } from '../../team/watches/watch.ts';

/** How far this device has got with a watch. It is in device state, so a check writes nothing in the folder. */
export interface Progress {
  /** What it was waiting for. The rest holds for that alone. */
  condition?: string;
  /** This device has looked for a watch of this name, under any condition. */
  isKnown?: boolean | undefined;
  /** Those of its command. With others, the last check says nothing. */
  rights?: string;
  checked?: number | undefined;
  /** When the last look that worked began. */
  looked?: number;
  fired?: number;
  remark?: string | undefined;
  /** Why the last check could tell nothing. */
  trouble?: string | undefined;
}

export const rightsOf = ({ network, sandbox }: Watch): string => `${network} ${sandbox}`;

export const PROGRESS = 'watches/progress/';
export const SEEN = 'watches/seen/';
export const TOLD = 'watches/told/';
/** Not below `watches/`: a token outlasts a term. */
export const TOKEN = 'hooks/';

/** By topic, the day of the last notice, and whether its cause still holds. */
export type Told = Record<string, { date: string; holds: boolean }>;

export interface Notice {
  topic: 'check' | 'file' | 'agent';
  title: string;
  path: string;
  /** Absent when all is well again. */
  text: string | undefined;
}

/** A trouble is told of when it begins, and one that comes and goes at most once a day. */
export function tell(team: Team, draft: Draft, told: Told, { topic, title, path, text }: Notice): Told {
  const last = told[topic];
  if (text === undefined) return last ? { ...told, [topic]: { ...last, holds: false } } : told;
  if (last?.holds) return told;
  const { date } = momentOf(team, new Date());
  if (last?.date !== date)
    leaveNote(draft, { kind: 'warning', title, source: path.replace(/\.md$/i, '') }, text);
  return { ...told, [topic]: { date, holds: true } };
}
