import type { Draft } from '../../engine/changes/change.ts';
import { contentOf } from '../../engine/files/content.ts';
import { findAgent } from '../agents/definitions.ts';
import { findChannel } from '../channels/posts.ts';
import { jobNamed, startConversation } from '../conversations/address.ts';
import { HUB, post } from '../conversations/letter.ts';
import type { Books } from '../turns/delivery.ts';

export interface Wakening {
  /** From `keyOf`. */
  key: string;
  /** `schedules/<id>` or `watches/<id>`. */
  source: string;
  agent: string;
  /** The channel's keeper is woken in the agent's place, and posts its result there. */
  channel?: string | undefined;
  /** When it was due, in plain words, if that is well past. */
  late?: string | undefined;
  /** The text holds outside content. */
  outside?: boolean | undefined;
  /** The exchange between agents that it goes on with, so that the loop guard counts it. */
  chain?: string | undefined;
  hops?: number | undefined;
  text: string;
}

/** `<name>@<occasion>`, fit for a file name. `occasion` has only letters, digits and hyphens. */
export function keyOf(name: string, occasion: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9-]+/g, '');
  const stem =
    plain === name && name.length <= 80 ? name : plain.slice(0, 60) + contentOf(name).hash.slice(0, 10);
  return `${stem}@${occasion}`;
}

/** Queues a background run, unless its key has been queued or taken up before, on any device. */
export async function wake({ team, runs }: Books, draft: Draft, wakening: Wakening): Promise<boolean> {
  const { key, source, agent, ...rest } = wakening;
  if ((await draft.read(`outbox/${key}.md`)) || team.views.collection('outbox').get(key)) return false;
  if (await runs.find(key)) return false;
  const channel = rest.channel ? findChannel(team, rest.channel) : undefined;
  const keeper = channel && findAgent(team, channel.agent)?.id;
  // A channel is kept in a job of its own, which leaves the keeper's dialog alone.
  const job = keeper && jobNamed(team, `${keeper}-channel-${channel.id}`, keeper);
  if (job) startConversation(draft, job);
  post(draft, {
    id: key,
    from: HUB,
    to: job ? job.id : agent,
    background: source,
    ...rest,
    channel: channel?.id,
  });
  return true;
}
