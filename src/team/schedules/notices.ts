import type { Draft } from '../../engine/changes/change.ts';
import { leaveNote } from '../inbox/leave-note.ts';
import type { Team } from '../team.ts';
import type { Conceal } from '../turns/toolbox.ts';
import type { Notice } from './desk.ts';
import { schedules } from './schedule.ts';

const TITLES: Record<Notice['kind'], (subject: string) => string> = {
  broken: (subject) => `Something is wrong with ${subject}`,
  faulty: (subject) => `Check ${subject}`,
  moved: (subject) => `A day's run was left out by moving ${subject}`,
  missed: (subject) => `Missed when the host changed: ${subject}`,
};

const MISSED =
  'The old host may have run this, so it does not run by itself. `crewfold unanswered` lists what is left.';

/** One note of each kind, however many files an edit or a take-over has touched. */
export async function leaveNotices(draft: Draft, notices: Notice[], conceal: Conceal): Promise<void> {
  for (const [kind, titleOf] of Object.entries(TITLES)) {
    const these = notices.filter((notice) => notice.kind === kind);
    const [file, ...others] = new Set(these.map(({ path }) => path));
    if (file === undefined) continue;
    const subject =
      others.length > 0 ? `${others.length + 1} schedules` : `the schedule ${schedules.idOf(file)}`;
    const lines = these.map(({ path, text }) => `- ${path}: ${text}`);
    const about = others.length > 0 ? {} : { file, source: `schedules/${schedules.idOf(file)}` };
    const body = await conceal([...(kind === 'missed' ? [`${MISSED}\n`] : []), ...lines].join('\n'));
    leaveNote(draft, { kind: 'warning', title: titleOf(subject), ...about }, body);
  }
}

/** A misspelt field counts too: `timezon` or `enabeld` would have it run when it should not. */
export function brokenSchedules({ views }: Team): Notice[] {
  const found = new Map<string, Notice>();
  for (const { path, line, severity, code, message } of views.diagnostics('schedules')) {
    if (found.has(path) || (severity !== 'error' && code !== 'field-misspelt')) continue;
    const isKept = views.collection('schedules').get(schedules.idOf(path))?.path === path;
    const meanwhile = isKept ? ' Until then its last good version holds.' : ' Until then it does not run.';
    const text = `line ${line}: ${message}.${severity === 'error' ? meanwhile : ''}`;
    found.set(path, { kind: 'broken', path, text });
  }
  return [...found.values()];
}
