import type { Diagnostic } from '../engine/diagnostic.ts';
import { readDocument } from '../engine/documents/document.ts';
import { messageOf } from '../engine/errors.ts';
import { textOf } from '../engine/files/content.ts';
import { asSpelt } from '../engine/views/read-item.ts';
import { entriesOf } from '../team/schedules/entry.ts';
import { FolderDesk, type Surroundings } from '../team/schedules/folder-desk.ts';
import { keepTime } from '../team/schedules/keep-time.ts';
import { Scheduler } from '../team/schedules/scheduler.ts';
import { standings } from '../team/schedules/timetable.ts';
import type { Hub } from './hub.ts';

/** A replica that has been connected this long has sent what it wrote while it was away. */
const CAUGHT_UP_MS = 60_000;

export function deskOf(hub: Hub, more: Partial<Surroundings> = {}): FolderDesk {
  return new FolderDesk({
    ...{ team: hub.team, runs: hub.runs, root: hub.options.location.root },
    state: hub.role === 'host' ? hub.state : undefined,
    conceal: (text) => hub.secrets.conceal(text),
    running: () => hub.working.map((turn) => turn.first.letter),
    ...more,
  });
}

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export async function keepSchedules(hub: Hub): Promise<void> {
  const heard = new Map(hub.device.data.replicas.map(({ id, lastSeen }) => [id, lastSeen]));
  const desk = deskOf(hub, { heardUntil: (device) => heard.get(device), onChange: () => timer.nudge() });
  const scheduler = new Scheduler(desk);
  let trouble: string | undefined;

  async function look(): Promise<number> {
    // Connecting renews `lastSeen` before the replica's edits arrive, so the earlier one is kept until they have.
    for (const { id, lastSeen = Infinity } of hub.device.data.replicas) {
      const caughtUp = Date.now() - CAUGHT_UP_MS;
      if (lastSeen < caughtUp) heard.set(id, (await hub.isConnected(id)) ? caughtUp : lastSeen);
    }
    await hub.team.settle();
    const again = await scheduler.look(Date.now());
    trouble = undefined;
    return again;
  }

  const timer = keepTime(look, hub.halted, (error) => {
    if (messageOf(error) !== trouble)
      hub.options.warn(`Schedules wait, and will be tried again. ${messageOf(error)}`);
    trouble = messageOf(error);
  });
  hub.team.queue.addFollower(desk);
  // Many files that arrive at once reach the views after the change that brought them.
  const stops = [
    hub.team.views.collection('schedules').subscribe(() => desk.forget()),
    hub.history.onResume(timer.nudge),
  ];
  await timer.ended;
  for (const stop of stops) stop();
}

/** Queues what was due before the take-over, for `shelveMissed` to list as missed. */
export function takeOverSchedules(hub: Hub): Promise<void> {
  return new Scheduler(deskOf(hub)).takeOver(entriesOf(hub.team), Date.now());
}

/** What no file shows by itself: an unknown agent, and times that are past or have two meanings. */
export async function checkSchedules(hub: Hub): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  for (const { entry, faults } of await standings(deskOf(hub), entriesOf(hub.team), Date.now())) {
    if (faults.length === 0) continue;
    const [content] = await hub.team.queue.contents([entry.path]);
    const { lineOf, fields } = readDocument((content && textOf(content.bytes)) ?? '', 'markdown');
    for (const { field, ...fault } of faults)
      diagnostics.push({
        path: entry.path,
        line: lineOf(asSpelt(fields, [field])),
        severity: 'warning',
        ...fault,
      });
  }
  return diagnostics;
}
