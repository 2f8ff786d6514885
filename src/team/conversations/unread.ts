import { z } from 'zod';
import { USER } from '../../engine/changes/change.ts';
import { textOf } from '../../engine/files/content.ts';
import type { Team } from '../team.ts';
import { lastMessages, readBack } from './dialog.ts';

const MOST_COUNTED = 99;

const Mark = z.object({
  /** One more than the highest that the device had seen, so the latest mark wins without a clock. */
  n: z.int(),
  /** The `at` of the newest message at the time. */
  upTo: z.string(),
  unread: z.boolean().optional(),
});
type Mark = z.infer<typeof Mark>;
const Marks = z.record(z.string(), Mark);

/** Each device writes a file of its own, so marks never overlap in a merge. */
const pathOf = (device: string) => `read/${device}.json`;

function marksIn(bytes: Uint8Array | undefined): Map<string, Mark> {
  try {
    return new Map(Object.entries(Marks.parse(JSON.parse((bytes && textOf(bytes))?.trim() ?? '{}'))));
  } catch {
    return new Map();
  }
}

type AllMarks = Map<string, Mark>[];

/** Those of each device. */
export async function allMarks(team: Team): Promise<AllMarks> {
  const files = await team.queue.contents(team.queue.pathsWithin('read').sort());
  return files.map((file) => marksIn(file?.bytes));
}

function markOf(all: AllMarks, conversation: string): Mark | undefined {
  const marks = all.flatMap((ofDevice) => ofDevice.get(conversation) ?? []);
  return marks.sort((a, b) => b.n - a.n || (a.upTo < b.upTo ? 1 : a.upTo > b.upTo ? -1 : 0))[0];
}

/** The replies since the user last wrote there, watched a reply come, or marked it as read. */
export async function unreadIn(team: Team, conversation: string, marks: AllMarks): Promise<number> {
  const mark = markOf(marks, conversation);
  let count = 0;
  await readBack(team, conversation, ({ at, role, read, via }) => {
    const isMarked = mark !== undefined && at <= mark.upTo;
    if (isMarked && mark.unread) count ||= 1;
    if (isMarked || read || (role === 'user' && !via)) return false;
    if (role === 'agent') count++;
    return count < MOST_COUNTED;
  });
  return count;
}

export async function markConversation(team: Team, device: string, conversation: string, unread: boolean) {
  if (unread === (await unreadIn(team, conversation, await allMarks(team))) > 0) return;
  await team.queue.change({ author: USER }, async (draft) => {
    const [last] = await lastMessages(team, conversation, 1);
    const n = (markOf(await allMarks(team), conversation)?.n ?? 0) + 1;
    const marks = marksIn((await draft.read(pathOf(device)))?.bytes);
    marks.set(conversation, { n, upTo: last?.at ?? '', unread: unread || undefined });
    draft.write(pathOf(device), `${JSON.stringify(Object.fromEntries(marks), null, 2)}\n`);
  });
}
