import { createHmac } from 'node:crypto';
import { hashToken, newToken } from '../../device/tokens.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { contentOf, textOf } from '../../engine/files/content.ts';
import { fire, hindranceOf, isTaken, keyFor, wakingsInOutbox } from '../../team/watches/fire.ts';
import type { Watch } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { BY_HUB, checkAtRest } from './check.ts';
import { TOKEN } from './progress.ts';

export interface Delivery {
  id: string;
  header(name: string): string | undefined;
  body: Uint8Array;
}

/** `duplicate`: that delivery id has woken the agent before. `ping`: the sender only tests the address. */
export interface Receipt {
  status: 'accepted' | 'duplicate' | 'ping';
}

const PER_MINUTE = 30;
const MOST_WAITING = 20;

const accepted = new WeakMap<Hub, Map<string, number[]>>();

/** It opens this one webhook, and nothing else. */
export function hookToken({ team, state }: Hub, { id }: Watch, renew: boolean): Promise<string> {
  return team.queue.change(BY_HUB, async ({ batch }) => {
    const token = (!renew && (await state.get<string>(TOKEN + id))) || newToken();
    batch.put(TOKEN + id, token);
    return token;
  });
}

function proves(token: string, { header, body }: Delivery): boolean {
  const bearer = /^Bearer +(\S+)$/i.exec(header('authorization') ?? '')?.[1] ?? '';
  const signature = `sha256=${createHmac('sha256', token).update(body).digest('hex')}`;
  const same = (given = '', right = '') => hashToken(given) === hashToken(right);
  return same(bearer, token) || same(header('x-hub-signature-256')?.toLowerCase(), signature);
}

/** Resolves once the waking is on disk. */
export async function receive(hub: Hub, delivery: Delivery): Promise<Receipt> {
  const { team, state } = hub;
  const { id, header } = delivery;
  if (hub.role !== 'host')
    throw new CrewfoldError('unavailable', 'not-host', 'This device is not the host, and takes no webhooks.');
  const token = await state.get<string>(TOKEN + id);
  const unknown = new CrewfoldError(
    'failed',
    'unauthorized',
    'Send `Authorization: Bearer <token>`, or sign the body, with the token that `crewfold watch token <id>` prints.',
  );
  // No token is compared with one that nobody has, so that an unknown id takes as long as a wrong token.
  if (!proves(token ?? newToken(), delivery)) throw unknown;

  await team.settle();
  return team.queue.change(BY_HUB, async (draft) => {
    if (hub.halted.aborted || hub.options.mode !== 'serve')
      throw new CrewfoldError('unavailable', 'closing', 'No hub is serving. Try again.');
    checkAtRest(hub);
    const watch = team.views.collection('watches').get(id);
    if (!watch?.webhook) throw unknown;
    const named = header('idempotency-key') || header('x-github-delivery');
    const key = keyFor(watch, named ? contentOf(named).hash.slice(0, 20) : undefined);
    if (named && !watch.once && (await isTaken(hub, key))) return { status: 'duplicate' };
    const hindrance = await hindranceOf(hub, watch);
    if (hindrance)
      throw new CrewfoldError(
        'conflict',
        `watch-${hindrance.state}`,
        `${id} does not fire. ${hindrance.why}`,
      );
    if (header('x-github-event') === 'ping') return { status: 'ping' };
    admit(hub, watch);
    const news = { what: 'its webhook was called', material: materialOf(delivery), trail: { outside: true } };
    return { status: (await fire(hub, draft, watch, news, key)) ? 'accepted' : 'duplicate' };
  });
}

function admit(hub: Hub, watch: Watch): void {
  const times = accepted.get(hub) ?? new Map<string, number[]>();
  const recent = (times.get(watch.id) ?? []).filter((time) => performance.now() - time < 60_000);
  const refuse = (why: string) =>
    new CrewfoldError('unavailable', 'rate-limited', `${why} Send it again later.`);
  if (recent.length >= PER_MINUTE) throw refuse(`A webhook takes ${PER_MINUTE} calls a minute.`);
  if (wakingsInOutbox(hub.team, watch).length >= MOST_WAITING)
    throw refuse(`${MOST_WAITING} calls wait for the agent already.`);
  accepted.set(hub, times.set(watch.id, [...recent, performance.now()]));
}

function materialOf({ header, body }: Delivery): string {
  const heads = ['Content-Type', 'X-GitHub-Event'].flatMap((name) =>
    header(name) ? `${name}: ${header(name)?.slice(0, 200)}` : [],
  );
  const text = textOf(body) ?? `[${body.length} bytes that are not text in UTF-8.]`;
  // A form's values are decoded, since an encoded secret would not be recognised.
  const isForm =
    /x-www-form-urlencoded/i.test(header('content-type') ?? '') && /^[\w.%[\]-]+=\S*$/.test(text);
  const readable = isForm
    ? Array.from(new URLSearchParams(text), (pair) => pair.join(': ')).join('\n')
    : text;
  return [...heads, '', readable || '[The body is empty.]'].join('\n').trim();
}
