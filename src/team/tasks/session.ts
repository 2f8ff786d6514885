import type { BrainMessage } from '../../brains/brain.ts';
import type { Desk } from './desk.ts';
import { abridged, type TaskEvent } from './events.ts';
import { promptPath, textIn } from './files.ts';
import { sessionKey, type Ticket } from './order.ts';

const HISTORY_CHARACTERS = 100_000;
const MESSAGE_CHARACTERS = 20_000;
const ACCOUNT_CHARACTERS = 6000;
const DEED_CHARACTERS = 300;
const EVENTS_READ = 5000;

/** Brains keep nothing, so a round is shown the first one of its session and as many of the latest as fit. */
export async function earlierRounds(desk: Desk, { id, order }: Ticket) {
  // A status has its folder masked from when a part of the path is in the vault.
  const dirs = new Set([order.dir, await desk.conceal(order.dir)]);
  const others = [...dirs]
    .flatMap((dir) => desk.shelf.index.inSession(sessionKey({ ...order, dir })))
    .filter((task) => task.id !== id);
  const rounds = [
    ...others.flatMap((task) => roundsOf(task.id, (task.round ?? 1) - Number(task.state === 'queued'))),
    ...roundsOf(id, order.round - 1),
  ];
  const logs = new Map<string, TaskEvent[]>();
  const told = async ({ id, round }: (typeof rounds)[number]) => {
    logs.set(id, logs.get(id) ?? (await desk.shelf.log(id, EVENTS_READ)).events);
    return exchangeOf(desk, id, round, logs.get(id)?.filter((event) => event.round === round) ?? []);
  };
  const first = rounds.shift();
  const latest: BrainMessage[] = [];
  for (let room = HISTORY_CHARACTERS; room > 0; ) {
    const round = rounds.pop();
    if (!round) break;
    const exchange = await told(round);
    latest.unshift(...exchange);
    for (const { text } of exchange) room -= text.length;
  }
  const gap: BrainMessage = { role: 'user', text: `[Crewfold: ${rounds.length} rounds are left out here.]` };
  return {
    messages: [...(first ? await told(first) : []), ...(rounds.length > 0 ? [gap] : []), ...latest],
    outside: others.some(({ outside }) => outside),
  };
}

/** A hand edit can make the number as large as it likes. */
const MOST_ROUNDS = 1000;

const roundsOf = (id: string, last: number) =>
  Array.from({ length: Math.min(last, MOST_ROUNDS) }, (_, back) => ({ id, round: last - back })).reverse();

async function exchangeOf(
  desk: Desk,
  id: string,
  round: number,
  events: TaskEvent[],
): Promise<BrainMessage[]> {
  const safe = async (text: string, length: number) => abridged(await desk.conceal(text.trim()), length);
  const prompt = await textIn(desk.team, promptPath(id, round));
  if (!prompt?.trim()) return [];
  const deeds: string[] = [];
  for (const { type, tool, text = '' } of events)
    if (type === 'tool' || type === 'error')
      deeds.push(`${type === 'tool' ? tool : '  failed:'} ${await safe(text, DEED_CHARACTERS)}`);
  // In the assistant's own voice, so that nothing a tool returned can pass for the user's words.
  const account =
    deeds.length > 0 && `[My tool calls for this:]\n${abridged(deeds.join('\n'), ACCOUNT_CHARACTERS)}`;
  const result = await safe(await desk.shelf.result(id, round), MESSAGE_CHARACTERS);
  return [
    { role: 'user', text: await safe(prompt, MESSAGE_CHARACTERS) },
    { role: 'assistant', text: [account, result || '[There is no result.]'].filter(Boolean).join('\n\n') },
  ];
}
