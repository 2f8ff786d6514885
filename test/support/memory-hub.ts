import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { locate } from '../../src/device/location.ts';
import type { Action } from '../../src/hub/actions/action.ts';
import { actions } from '../../src/hub/actions/actions.ts';
import { Owner } from '../../src/hub/owner.ts';
import { type Script, startModelServer } from './model-server.ts';
import { tempFolder, writeFiles } from './temp.ts';

/** Too many to be shown whole, and about nothing that a test asks for. */
export const otherFacts = (count = 210): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `memory/notes/other-${n}.md`,
      `${[`Crate ${n} holds rivets.`, `В ящике ${n} лежат заклёпки.`, `${n}号箱子装着铆钉。`][n % 3]}\n`,
    ]),
  );

/** A serving hub in this process, with a scripted brain. */
export async function memoryHub(files: Record<string, string>, script: Script = () => ({ text: 'Noted.' })) {
  const home = tempFolder();
  const [root, env, warnings] = [join(home, 'team'), { HOME: home, EMBED_KEY: 'k-123' }, [] as string[]];
  writeFiles(root, files);
  const server = await startModelServer(script);
  const location = locate(root, env);
  const open = async () =>
    (await Owner.open({
      location,
      env,
      mode: 'serve',
      claim: 'init',
      warn: (it) => void warnings.push(it),
    })) as Owner;
  let owner = await open();
  onTestFinished(() => owner.close().then(server.close));
  // biome-ignore lint/suspicious/noExplicitAny: JSON, as from a command.
  const call = (route: string, input: object = {}): Promise<any> =>
    owner.perform(actions.find((it) => it.route === route) as Action, input, {
      caller: { kind: 'owner' },
      signal: owner.signal,
    });
  await call('brains/add', { name: 'test', kind: 'openai-compatible', url: server.url, model: 'scripted' });
  const lastPrompt = () =>
    server.requests
      .at(-1)
      ?.messages.map(({ text }) => text)
      .join('\n') ?? '';
  return {
    ...{ root, server, warnings, call, lastPrompt },
    write: (more: Record<string, string>) => writeFiles(root, more),
    /** Resolves to the messages that the model was sent. */
    say: (agent: string, text: string) => call('say', { agent, text }).then(lastPrompt),
    async restart() {
      await owner.close();
      owner = await open();
    },
  };
}
