import { isIP } from 'node:net';
import { z } from 'zod';
import { DEFAULT_PORT, originAt } from '../../device/advert.ts';
import { remoteAddress } from '../../device/reach.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { operate, type Work } from '../../team/bots/operation.ts';
import { namesIn } from '../../team/secrets/placeholder.ts';
import { hindranceOf } from '../../team/watches/fire.ts';
import { addWatch, existingWatch, WatchId } from '../../team/watches/operations.ts';
import type { Hub } from '../hub.ts';
import { check } from '../watches/check.ts';
import { hookToken } from '../watches/hooks.ts';
import { needsOf, requireFit, type Wish } from '../watches/needs.ts';
import { TOKEN } from '../watches/progress.ts';
import { Standing, standings } from '../watches/standing.ts';
import { defineAction } from './action.ts';

const standingOf = async (hub: Hub, id: string) => (await standings(hub)).find((it) => it.id === id);

/** A name in DNS that is public today could be turned to a private address, so it gets no yes unasked. */
function isPlainlyMeant({ url }: Wish): boolean {
  const host = url && new URL(url).hostname.replace(/^\[|\]$/g, '');
  return !host || namesIn(url).length > 0 || isIP(host) > 0 || /(^|\.)(localhost|local)$/.test(host);
}

/** Takes the place of the operation's plain door: what the host's own user types there has their yes. */
const add = defineAction({
  method: 'POST',
  route: addWatch.name,
  summary: addWatch.summary,
  input: addWatch.input,
  conceals: ['prompt', 'name', 'url', 'command'],
  output: z.object({
    id: z.string(),
    commit: z.string().nullable().describe('For `undo`. Null on a replica.'),
    warnings: z.array(z.string()).describe('What it still needs.'),
  }),
  async run(hub, input) {
    const { team, site, role } = hub;
    const apply = async (work: Work) => {
      const wish = { ...input, id: await addWatch.apply(work, input) };
      if (role !== 'host') return wish.id;
      requireFit(site, wish);
      // With no hub running, nothing has yet forgotten the token of an earlier watch of this name.
      work.draft.batch.delete(TOKEN + wish.id);
      if (isPlainlyMeant(wish)) for (const need of needsOf(site, wish)) site.approvals.grant(need);
      return wish.id;
    };
    const result = await operate(team, { ...addWatch, apply }, input);
    const mayAsk =
      role !== 'host' && needsOf(site, { ...input, ...result }).some(({ kind }) => kind !== 'address');
    const why = mayAsk
      ? 'It starts after a yes on the host, with `crewfold approve`.'
      : (await standingOf(hub, result.id))?.why;
    return { ...result, warnings: why ? [why] : [] };
  },
});

const watchList = defineAction({
  method: 'GET',
  route: 'watches/list',
  summary: 'How each watch stands: what it waits for, its last check and its last firing.',
  onHost: true,
  input: z.strictObject({}),
  output: z.array(Standing),
  whileAway: standings,
  run: standings,
});

const watchCheck = defineAction({
  method: 'POST',
  route: 'watches/check',
  summary: 'Check a watch now, and wake its agent if there is news.',
  onHost: true,
  startsTurns: true,
  input: z.strictObject({ watch: WatchId }),
  output: Standing.extend({ woke: z.boolean() }),
  async run(hub, input) {
    hub.requireHost();
    const watch = existingWatch(hub.team, input.watch);
    const isIdle = watch.webhook || (await hindranceOf(hub, watch));
    const woke = !isIdle && (await check(hub, watch)).hasFired;
    const standing = await standingOf(hub, watch.id);
    if (!standing) throw new CrewfoldError('not-found', 'no-watch', `${watch.id} was removed meanwhile.`);
    return { ...standing, woke };
  },
});

const watchToken = defineAction({
  method: 'POST',
  route: 'watches/token',
  summary: "A webhook's token, which opens nothing else.",
  input: z.strictObject({
    watch: WatchId,
    renew: z.boolean().default(false).describe('Make a new one, and refuse the old.'),
  }),
  output: z.object({ id: z.string(), token: z.string(), url: z.string() }),
  async run(hub, input, { owner }) {
    hub.requireHost();
    const watch = existingWatch(hub.team, input.watch);
    if (!watch.webhook)
      throw new CrewfoldError('usage', 'no-webhook', `${watch.id} is no webhook, and needs no token.`);
    const { data } = hub.device;
    const origin = remoteAddress(data)?.origin ?? owner.origin ?? originAt(data.port ?? DEFAULT_PORT);
    const url = `${origin}/api/hooks/${encodeURIComponent(watch.id)}`;
    return { id: watch.id, token: await hookToken(hub, watch, input.renew), url };
  },
});

export const watchActions = { [addWatch.name]: add, watchList, watchCheck, watchToken };
