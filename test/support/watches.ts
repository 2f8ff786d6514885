import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { newTeam, type TestDevice } from './crewfold.ts';
import { agentOf, botFiles } from './dialogs.ts';
import type { Script } from './model-server.ts';

export const watchFile = (fields: string, agent = 'cook'): string =>
  `---\nagent: ${agent}\n${fields}\n---\nLook into it.\n`;

/** A cook and a baker who may act by themselves. `wakings` has the message that began each turn. */
export async function watchingTeam(files: Record<string, string> = {}, script?: Script) {
  const free = '---\ninitiative: 2\n---\nBe brief.\n';
  const team = await newTeam({
    ...botFiles('cook', 'baker'),
    ...{ 'agents/cook.md': free, 'agents/baker.md': free },
    ...files,
  });
  const wakings: { agent: string; text: string }[] = [];
  const model = await team.addBrain((request) => {
    if (request.toolResults.length === 0)
      wakings.push({ agent: agentOf(request), text: request.messages.at(-1)?.text ?? '' });
    return script?.(request) ?? { text: 'Seen.' };
  });
  /** Waits for the waking with this number, counted from 1. */
  const woken = async (count: number): Promise<string> => {
    await expect.poll(() => wakings.length).toBeGreaterThanOrEqual(count);
    return wakings[count - 1]?.text ?? '';
  };
  return { team, model, wakings, woken };
}

export const standingOf = async (team: TestDevice, id: string) =>
  (await team.json('watch', 'list')).find((it: { id: string }) => it.id === id);

export const wakesNow = async (team: TestDevice, id: string): Promise<boolean> =>
  JSON.parse((await team.run('--json', 'watch', 'check', id)).stdout).woke;

export const warningsIn = async (team: TestDevice): Promise<{ title: string; body: string }[]> =>
  (await team.json('list', 'inbox')).filter(({ kind }: { kind: string }) => kind === 'warning');

export const approveAll = async (team: TestDevice): Promise<void> => {
  for (const { id } of await team.json('approve')) await team.json('approve', id);
};

/** A loopback page that a test can change. `paths` has each request. */
export async function startPage(html: string) {
  const page = { url: '', html, status: 200, paths: [] as string[] };
  const server = createServer(({ url = '' }, response) => {
    page.paths.push(url);
    response.writeHead(page.status, { 'content-type': 'text/html' }).end(page.html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  page.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return page;
}
