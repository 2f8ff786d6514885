import type { Author, Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { definitionOf, errorIn, findAgent } from '../agents/definitions.ts';
import { standingOf } from '../bots/roster.ts';
import type { Origin } from '../delegation/origin.ts';
import { machineOfBrain } from '../machines/machines.ts';
import type { Team } from '../team.ts';
import { firstWords } from './briefing.ts';
import type { Desk } from './desk.ts';
import { appendEvents } from './events.ts';
import { asFile, patchStatus, placeOf, promptPath, resultPath, textIn, writeStatus } from './files.ts';
import { ORDERS, type Order, orderIn, sessionKey, type TaskRequest, TICKETS, type Ticket } from './order.ts';
import { ownerNamed } from './shelf.ts';
import { newTaskId, type Status } from './task.ts';
import type { Notify } from './webhook.ts';

const TITLE_CHARACTERS = 60;

/** Who asks for a round. */
export interface Asker {
  author: Author;
  /** The user of this very device, whose word is a yes for the folder. */
  isLocalUser?: boolean | undefined;
  /** For a reply or a retry, it replaces the task's. */
  origin?: Origin | undefined;
  /** The asker has read outside content. */
  outside?: boolean | undefined;
  notify?: Notify | undefined;
}

const USERS_ALONE = { isApproved: undefined, network: undefined, outputs: undefined };

/** Why its owner or its worker can have no task, if one cannot. */
export function whyAsleep(team: Team, { owner, agent }: Pick<Order, 'owner' | 'agent'>): string | undefined {
  const archived = [owner, agent].find((id) => id && standingOf(team, id) === 'archived');
  return archived && `${archived} is archived. \`crewfold bot restore ${archived}\` brings it back.`;
}

/** Writes a new task, or throws what is wrong with the request. */
export async function firstRound(
  desk: Desk,
  draft: Draft,
  request: TaskRequest,
  asker: Asker,
): Promise<Ticket> {
  const { team, shelf, state, conceal } = desk;
  const { prompt: typed, ...asked } = request;
  const prompt = await conceal(typed);
  const owner = (asked.owner && ownerNamed(team, await conceal(asked.owner))) || undefined;
  // An owner whose file cannot be read may have been stricter than no agent at all.
  const isAgent = owner && (findAgent(team, owner)?.id === owner || errorIn(team, owner));
  const name = asked.agent ?? (isAgent ? owner : undefined);
  const worker = name === undefined ? undefined : await definitionOf(team, name, draft);
  const named = asked.machine ?? machineOfBrain(asked.brain);
  const place = named === undefined ? undefined : desk.machines.find(worker, named);
  const order: Order = {
    ...asked,
    ...{ round: 1, owner, origin: asker.origin, outside: asker.outside },
    ...(asker.isLocalUser ? { isApproved: true } : USERS_ALONE),
    agent: worker?.id,
    session: asked.session && (await conceal(asked.session)),
    machine: place?.id,
    title: asked.title ? await conceal(asked.title) : firstWords(prompt, TITLE_CHARACTERS),
  };
  order.dir = checked(desk, order);
  const [first] = order.dir ? [] : shelf.index.inSession(sessionKey(order));
  if (first) order.scratchOf = (await state.get<Order>(ORDERS + first.id))?.scratchOf ?? first.id;

  const now = new Date();
  const id = newTaskId(now);
  const { title, agent, session = null, call, dir, write = true, web = true, origin, outside } = order;
  writeStatus(draft, id, {
    ...{ state: 'queued', title, owner: owner ?? null, agent, session, call },
    ...{
      dir: await conceal(dir),
      scratch: dir ? undefined : true,
      ...(place && placeOf(place)),
      write,
      web,
      round: 1,
      exit_code: null,
    },
    ...{ acknowledged: Boolean(call), outside: outside || undefined, created: now.toISOString(), origin },
  });
  draft.batch.put(ORDERS + id, order);
  return queue(desk, draft, { id, order, prompt }, asker);
}

/** Writes the next round of a task that has ended. With no prompt, it has the last one again. */
export async function nextRound(
  desk: Desk,
  draft: Draft,
  status: Status,
  asked: { prompt?: string | undefined; timeout?: number | undefined },
  asker: Asker,
): Promise<Ticket> {
  const { team, shelf, state, conceal } = desk;
  const { id } = status;
  const last = (await state.get<Order>(ORDERS + id)) ?? orderIn(shelf.find(id));
  const typed = asked.prompt ?? (await textIn(team, promptPath(id, status.round)));
  if (!typed?.trim()) {
    const message = `${promptPath(id, status.round)} is missing or empty. Say what to do with \`crewfold task reply\`.`;
    throw new CrewfoldError('not-found', 'no-prompt', message);
  }
  let round = Math.max(last.round, status.round) + 1;
  while (await draft.read(promptPath(id, round))) round++;
  const outside = last.outside || status.outside || asker.outside;
  const kept: Order = { ...last, round, outside, origin: asker.origin ?? last.origin };
  const order = { ...kept, timeout: asked.timeout ?? kept.timeout, ...(!asker.isLocalUser && USERS_ALONE) };
  checked(desk, order);

  await patchStatus(team, draft, id, {
    ...{ state: 'queued', round, exit_code: null, acknowledged: Boolean(order.call), origin: order.origin },
    ...{ error: undefined, error_code: undefined, waiting: undefined, started: undefined, ended: undefined },
  });
  const result = await draft.read(resultPath(id));
  if (result) {
    const isTaken = await draft.read(resultPath(id, status.round));
    const path = resultPath(id, isTaken ? round - 1 : status.round);
    draft.write(path, result.bytes, { from: resultPath(id) });
    draft.remove(resultPath(id));
  }
  draft.batch.put(ORDERS + id, kept);
  return queue(desk, draft, { id, order, prompt: await conceal(typed.trimEnd()) }, asker);
}

/** Returns the working folder. One on another machine is checked there. */
function checked({ team, machines, workingFolder }: Desk, order: Order): string {
  const asleep = whyAsleep(team, order);
  if (asleep) throw new CrewfoldError('conflict', 'archived', asleep);
  const { dir, machine, agent } = order;
  const worker = agent === undefined ? undefined : findAgent(team, agent);
  const isOnHost = machine ? machines.find(worker, machine).host : !worker?.machines?.length;
  return dir && isOnHost ? workingFolder(dir) : dir;
}

async function queue(desk: Desk, draft: Draft, asked: Omit<Ticket, 'term'>, asker: Asker): Promise<Ticket> {
  const { id, order, prompt } = asked;
  const ticket = { ...asked, term: desk.term, skipsWebhook: asker.notify?.off };
  draft.write(promptPath(id, order.round), asFile(prompt));
  const event = { at: new Date().toISOString(), type: 'queued', round: order.round };
  await appendEvents(desk.team, draft, id, [{ ...event, text: firstWords(prompt, 200) }]);
  draft.batch.put(TICKETS + id, ticket);
  return ticket;
}
