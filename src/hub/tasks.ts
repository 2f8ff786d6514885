import { atRest, ticketsIn } from '../team/tasks/recovery.ts';
import { Runner } from '../team/tasks/runner.ts';
import { Shelf, type UnderWay } from '../team/tasks/shelf.ts';
import { workingFolder } from '../workbench/working-folder.ts';
import type { Hub } from './hub.ts';
import { stageOf } from './turns.ts';

const shelves = new WeakMap<Hub, Shelf>();

const termOf = (hub: Hub) => hub.device.data.host?.term ?? 0;

/** For reading tasks, in any role and mode. It starts nothing. */
export function shelfOf(hub: Hub): Shelf {
  const shelf = shelves.get(hub) ?? new Shelf(hub.team, hub.state, () => underWayOn(hub));
  shelves.set(hub, shelf);
  return shelf;
}

/** This process has the folder's lock, so what it does not run, nothing does. */
async function underWayOn(hub: Hub): Promise<UnderWay> {
  if (hub.role !== 'host') return undefined;
  const live = hub.startedTasks?.underWay();
  if (live) return live;
  const tickets = await ticketsIn(hub.state, termOf(hub));
  return new Map(tickets.map((ticket) => [ticket.id, atRest(ticket, termOf(hub))]));
}

/** Made on first use on the host, and at the start of a serving one. */
export function startTasks(hub: Hub): Runner {
  const { env, mode, warn } = hub.options;
  return new Runner({
    ...stageOf(hub),
    ...{ env, warn, state: hub.state, shelf: shelfOf(hub), term: termOf(hub), isServing: mode === 'serve' },
    workingFolder: (path) => workingFolder(hub.site, path),
  });
}
