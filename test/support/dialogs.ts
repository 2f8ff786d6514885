import type { TestDevice } from './crewfold.ts';
import type { ModelRequest } from './model-server.ts';

/** Whose turn a request is. */
export const agentOf = ({ system }: ModelRequest): string => /Your id is (\S+?),/.exec(system)?.[1] ?? '';

export const lastOf = ({ messages }: ModelRequest): string => messages.at(-1)?.text ?? '';

/** The files that make bots of these ids. */
export const botFiles = (...ids: string[]): Record<string, string> =>
  Object.fromEntries(
    ids.flatMap((id) => [
      [`agents/${id}.md`, `---\ndescription: Does the work of ${id}.\n---\nBe brief.\n`],
      [`bots/${id}/AGENTS.md`, '# Notes\n'],
    ]),
  );

/** Each message as `role: text`. */
export async function linesIn(team: TestDevice, conversation: string): Promise<string[]> {
  const messages: { role: string; text: string }[] = await team.json(
    'messages',
    conversation,
    '--limit',
    '500',
  );
  return messages.map(({ role, text }) => `${role}: ${text}`);
}

/** Holds a scripted model until the test lets it go on. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
