import type { Draft } from '../../engine/changes/change.ts';
import { contentOf } from '../../engine/files/content.ts';
import { HUB, post } from '../conversations/letter.ts';
import type { Books } from '../turns/delivery.ts';

export interface Wakening {
  /** From `keyOf`. */
  key: string;
  /** `schedules/<id>` or `watches/<id>`. */
  source: string;
  agent: string;
  /** The agent posts its result there. */
  channel?: string | undefined;
  /** When it was due, in plain words, if that is well past. */
  late?: string | undefined;
  /** The text holds outside content. */
  outside?: boolean | undefined;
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
  post(draft, { id: key, from: HUB, to: agent, background: source, ...rest });
  return true;
}
