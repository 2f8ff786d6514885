import { z } from 'zod';
import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { readDocument } from '../../engine/documents/document.ts';
import type { StateStore } from '../../engine/state/state-store.ts';
import type { Team } from '../team.ts';
import { taskFolder } from './files.ts';

export const TaskEvent = z.looseObject({
  at: z.string().optional(),
  type: z
    .string()
    .describe(
      '`queued`, `started`, `brain`, `text`, `tool`, `result`, `error`, `warning`, `waiting`, `resumed`, `finished` or `notify`.',
    ),
  round: z.int().optional(),
  tool: z.string().optional(),
  text: z.string().optional(),
});
export type TaskEvent = z.infer<typeof TaskEvent>;

/** In device state, by task: the events that have yet to be added to its file. */
export const EVENTS = 'tasks/event/';

/** Each addition writes the whole file again, so a longer one is set aside. */
const PART_BYTES = 512 * 1024;

const logPath = (id: string, part?: number) => `${taskFolder(id)}/events${part ? `-${part}` : ''}.jsonl`;

/** The numbers of the parts that were set aside, newest first. */
const partsOf = ({ queue }: Team, id: string) =>
  queue
    .pathsWithin(taskFolder(id))
    .flatMap((path) => Number(/\/events-([1-9]\d*)\.jsonl$/.exec(path)?.[1]) || [])
    .sort((a, b) => b - a);

/** Returns how many bytes the file had. */
export async function appendEvents(
  team: Team,
  draft: Draft,
  id: string,
  events: TaskEvent[],
): Promise<number> {
  const path = logPath(id);
  const { bytes = new Uint8Array() } = (await draft.read(path)) ?? {};
  if (bytes.length > PART_BYTES) {
    draft.write(logPath(id, (partsOf(team, id)[0] ?? 0) + 1), bytes);
    draft.write(path, '');
  }
  await appendLines(draft, path, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  return bytes.length;
}

/** The last events, oldest first, and a sentence for each line that had to be skipped. */
export function readEvents(team: Team, state: StateStore, id: string, limit: number) {
  return team.queue.between(async () => {
    let events = (await state.entries<TaskEvent>(`${EVENTS}${id}/`)).map(([, event]) => event);
    const problems: string[] = [];
    for (const path of [logPath(id), ...partsOf(team, id).map((part) => logPath(id, part))]) {
      if (events.length >= limit) break;
      const [content] = await team.queue.contents([path]);
      // A line can be torn inside a character, which must not cost the other lines.
      const document = readDocument(new TextDecoder().decode(content?.bytes), 'jsonl');
      const read = document.records.flatMap(({ value, line }) => {
        const event = TaskEvent.safeParse(value).data;
        if (!event) problems.push(`${path}:${line}: this line is skipped: it is no event`);
        return event ?? [];
      });
      problems.push(...document.problems.map(({ line, message }) => `${path}:${line}: ${message}`));
      events = read.concat(events);
    }
    return { events: events.slice(-limit), problems };
  });
}

/** The start and the end of a long text. Conceal it first: a part of a secret would not be recognised. */
export function abridged(text: string, length: number): string {
  if (text.length <= length) return text;
  const [start, end] = [text.slice(0, length * 0.75), text.slice(-length * 0.25)];
  return `${start}\n[… ${text.length - length} characters left out …]\n${end}`.toWellFormed();
}
