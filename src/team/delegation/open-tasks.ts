import { asText } from '../conversations/for-model.ts';
import { isUnderWay, type Status } from '../tasks/task.ts';

const MOST_LISTED = 30;

export const OPEN_TASKS = 'Your open tasks:';

/** It names no time, so it changes only when the task does. */
export function taskLine(status: Status): string {
  const { id, state, title, session, dir, machine, waiting, error, acknowledged } = status;
  const facts = [
    isUnderWay(status) || acknowledged ? state : `${state}, not acknowledged`,
    title && JSON.stringify(title),
    session && `session ${session}`,
    dir && `in ${dir}${machine ? ` on ${machine}` : ''}`,
    waiting ?? error,
  ];
  return asText(
    `- ${id}: ${facts.filter(Boolean).join('; ')}`.replace(/\s+/g, ' ').slice(0, 600).toWellFormed(),
  );
}

export function openTaskLines(open: Status[]): string {
  const more = open.length > MOST_LISTED ? [`And ${open.length - MOST_LISTED} older ones.`] : [];
  return [
    open.length > 0 ? OPEN_TASKS : `${OPEN_TASKS} none.`,
    ...open.slice(-MOST_LISTED).map(taskLine),
    ...more,
  ].join('\n');
}

export const DELEGATING = `Answer quick things yourself. Send anything with steps to a task, and follow it to the end. \
Choose who does it and where, and ask the user only if that is unclear and matters. Where a task already has the \
subject, go on with it. A task's report is only its word: check it, tell the user what was done and what you checked, \
keep what will matter, and acknowledge it. If a task was interrupted, ask the user before it runs again. Pushing, \
deploying, sending and deleting outside its folder wait for the user's yes, which you cannot give.`;
