// The shapes of these lines are pi-task's, since scripts read them.
import { join } from 'node:path';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Door } from '../door.ts';

type Status = ResultOf<'taskAck'>;
type TaskEvent = ResultOf<'taskLog'>['events'][number];

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** In this machine's time zone. */
function clock(instant: string | null | undefined): string {
  const date = new Date(instant ?? Number.NaN);
  if (Number.isNaN(date.getTime())) return '-';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace('T', ' ');
}

/** In its two largest units, as in `3h20m`. */
function span(from: string | null | undefined, to?: string | null): string {
  const seconds = Math.max(0, ((to ? Date.parse(to) : Date.now()) - Date.parse(from ?? '')) / 1000);
  if (Number.isNaN(seconds)) return '-';
  const largest = UNITS.findIndex(([, size]) => seconds >= size || size === 1);
  return UNITS.map(
    ([unit, size], at) => Math.floor((seconds % (UNITS[at - 1]?.[1] ?? Infinity)) / size) + unit,
  )
    .slice(largest, largest + 2)
    .join('');
}

export const resultPath = (door: Door, { folder }: Status): string =>
  join(door.location.root, folder, 'result.md');

export const withPath = <T extends Status>(door: Door, task: T) => ({
  ...task,
  result_path: resultPath(door, task),
});

export const ownerPart = ({ owner }: Status): string => `owner=${oneLine(owner ?? '') || '-'}`;

export const listLine = (task: Status): string =>
  [task.id, ownerPart(task), task.state, `runs=${task.round}`, `created=${span(task.created)} ago`]
    .concat(oneLine(task.title ?? '') || [])
    .join('  ');

export const pendingLine = (door: Door, task: Status): string =>
  [
    task.id,
    ownerPart(task),
    task.state,
    `ended=${clock(task.ended)}`,
    `result=${resultPath(door, task)}`,
  ].join('  ');

export const eventLine = ({ at, type, tool, text }: TaskEvent): string =>
  [clock(at), tool ? `${type} ${tool}` : type, text ?? ''].map(oneLine).join('  ').trimEnd();

export function statusLines(door: Door, task: ResultOf<'taskStatus'>): string {
  const fields = {
    ...{ id: task.id, state: task.state, waiting: task.waiting, title: task.title, owner: task.owner || '-' },
    ...{
      session: task.session,
      agent: task.agent,
      machine: task.machine,
      brain: task.brain,
      model: task.model,
    },
    ...{
      cwd: task.dir,
      created: clock(task.created),
      started: clock(task.started),
      ended: clock(task.ended),
    },
    ...{ duration: span(task.started, task.ended), runs: task.round, exit: task.exit_code },
    ...{ result: resultPath(door, task), reported: task.acknowledged, error: task.error },
  };
  return [
    ...Object.entries(fields).flatMap(([name, value]) =>
      (value ?? '') === '' ? [] : `${name}:`.padEnd(10) + oneLine(String(value)),
    ),
    'events:',
    ...task.events.map((event) => `  ${eventLine(event).slice(0, 200).toWellFormed()}`),
  ].join('\n');
}
