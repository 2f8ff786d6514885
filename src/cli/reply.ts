import { resolve } from 'node:path';
import type { ActionEvent } from '../hub/actions/action.ts';
import type { ResultOf } from '../hub/actions/actions.ts';
import { rememberedLine } from '../team/memory/remembered-line.ts';
import type { Door } from './door.ts';
import { printJson, tell, write } from './terminal.ts';

export function toolLine({ name, input }: { name: string; input: unknown }): string {
  const { path, query, to } = Object(input);
  return `[${[name, path ?? query ?? to].filter(Boolean).join(' ')}]`;
}

const waitingLine = (id: string): string => `Undelivered for now; \`crewfold withdraw ${id}\` takes it back.`;

export const queuedLine = (id: string): string =>
  `The message waits as ${id}, and is answered once this device syncs again.`;

export async function attachAll(door: Door, agent: string, files: string[]): Promise<string[] | undefined> {
  const paths: string[] = [];
  for (const file of files)
    paths.push((await door.post<ResultOf<'attach'>>('attach', { agent, file: resolve(file) })).path);
  return paths.length > 0 ? paths : undefined;
}

/** Streams a reply to standard output, and everything else to standard error. */
export async function streamReply(
  door: Door,
  route: 'say' | 'retry',
  input: Record<string, unknown>,
): Promise<void> {
  let midLine = false;
  let speakers = 0;
  const remembered: string[] = [];
  const endLine = () => {
    if (midLine) write('\n');
    midLine = false;
  };
  const emit = (event: ActionEvent) => {
    if (event.type === 'warning') {
      endLine();
      tell(event.message);
    }
    if (door.json) return;
    if (event.type === 'text' && event.text) {
      write(event.text);
      midLine = !event.text.endsWith('\n');
    } else if (event.type === 'tool') {
      if (process.stdout.isTTY) endLine();
      tell(`  ${toolLine(event)}`);
    } else if (event.type === 'remembered') remembered.push(rememberedLine(event));
    else if (event.type === 'waiting') tell(waitingLine(event.id));
    else if (event.type === 'turn' && event.inGroup) {
      endLine();
      write(`${speakers++ > 0 ? '\n' : ''}${event.agent}: `);
      midLine = true;
    }
  };
  const result = await door.post<ResultOf<'say'>>(route, input, emit).finally(() => {
    endLine();
    for (const line of remembered) tell(`  ${line}`);
  });
  if (door.json) return printJson(result);
  if (result.queued) return tell(queuedLine(result.queued));
  const isElsewhere =
    route === 'say' && result.conversation.toLowerCase() !== String(input.agent).toLowerCase();
  tell(
    `  [turn ${result.turn}, by ${result.brain}${isElsewhere ? `; go on with \`crewfold say ${result.conversation}\`` : ''}]`,
  );
}
