import type { StateStore } from '../../engine/state/state-store.ts';
import type { Desk } from './desk.ts';
import { EVENTS, type TaskEvent } from './events.ts';
import type { StatusFields } from './files.ts';
import { Journal } from './journal.ts';
import { ORDERS, type Order, orderIn, runKey, TICKETS, type Ticket } from './order.ts';
import { Round } from './round.ts';
import { CUT_SHORT } from './shelf.ts';
import { isUnderWay } from './task.ts';

const INTERRUPTED = { text: '', failure: CUT_SHORT };

/** Nobody waits for a foreground call any more. */
export const isStillQueued = (ticket: Ticket, term: number): boolean =>
  !ticket.isClaimed && !ticket.outcome && !ticket.order.call && ticket.term === term;

/** How a round stands that no process has in hand. */
export function atRest(ticket: Ticket, term: number): StatusFields {
  if (isStillQueued(ticket, term)) {
    const waiting = `No hub is running. \`crewfold serve\` or \`crewfold task retry ${ticket.id}\` runs it.`;
    return { state: 'queued', waiting };
  }
  const waiting = 'It has ended, and its result is saved when the hub next starts.';
  return ticket.outcome ? { state: 'running', waiting } : { state: 'interrupted' };
}

/** Without those of an earlier term, which another host may have taken further. */
export async function ticketsIn(state: StateStore, term: number): Promise<Ticket[]> {
  return (await state.entries<Ticket>(TICKETS)).flatMap(([, ticket]) => (ticket.term === term ? ticket : []));
}

/** What an earlier process or another host left under way. Those with an outcome have only their ending to come. */
export async function leftOver(desk: Desk): Promise<Round[]> {
  const { team, state, shelf, term } = desk;
  const tickets = new Map<string, Ticket>();
  for (const [id, ticket] of await state.entries<Ticket>(TICKETS)) {
    const task = team.views.collection('tasks').get(id);
    const isOvertaken =
      ticket.term !== term && !(task && isUnderWay(task) && task.round === ticket.order.round);
    if (isOvertaken) await state.write(new Map([[TICKETS + id, undefined]]));
    else tickets.set(id, isStillQueued(ticket, term) ? ticket : { outcome: INTERRUPTED, ...ticket });
  }
  for (const task of [...shelf.index.open.values()].filter(isUnderWay)) {
    const { id } = task;
    if (tickets.has(id) || shelf.index.problems.has(id)) continue;
    const order = orderIn(task);
    // A round that this device queued has ended here, whatever git has done to `runs/` since.
    const isOwn = ((await state.get<Order>(ORDERS + id))?.round ?? 0) >= order.round;
    const wasRunning = !isOwn && (await desk.runs.find(runKey(id, order.round)))?.state === 'claimed';
    tickets.set(id, { id, order, prompt: '', term, isHearsay: !wasRunning, outcome: INTERRUPTED });
  }

  const rounds = [...tickets.values()].map((ticket) => new Round(desk, ticket));
  const journals = new Map(rounds.map(({ id, journal }) => [id, journal]));
  for (const [key, event] of await state.entries<TaskEvent>(EVENTS)) {
    const id = key.slice(0, key.lastIndexOf('/'));
    const journal =
      journals.get(id) ?? new Journal(desk, { id, order: { dir: '', round: event.round ?? 1 } });
    journals.set(id, journal);
    journal.adopt(EVENTS + key, event);
  }
  for (const journal of journals.values()) await journal.commit();
  return rounds;
}
