import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { outputLimit } from '../failure.ts';
import { openAcp } from './acp.ts';
import { type Driver, SERVER } from './driver.ts';
import { configOf } from './opencode-config.ts';
import { Steps } from './opencode-steps.ts';

type Ask = (path: string, method?: string) => Promise<unknown>;

/** ACP does not say how a request ended, and cannot delete a session. OpenCode's own server, on loopback, does both. */
export const opencode: Driver = {
  async open(run, brief) {
    const [port, password] = [await freePort(), randomBytes(24).toString('hex')];
    const steps = new Steps(run);
    const session = await openAcp(run, brief, {
      args: ['acp', '--pure', '--hostname=127.0.0.1', `--port=${port}`, '--mdns=false'],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(await configOf(run, brief)),
        // The user's settings are still read, but their AGENTS.md is looked for here.
        OPENCODE_CONFIG_DIR: run.env.OPENCODE_CONFIG_DIR ?? join(run.place.folder, 'opencode'),
        OPENCODE_DISABLE_PROJECT_CONFIG: '1',
        OPENCODE_DISABLE_CLAUDE_CODE: '1',
        OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
        OPENCODE_AUTO_SHARE: undefined,
        OPENCODE_SERVER_USERNAME: SERVER,
        OPENCODE_SERVER_PASSWORD: password,
      },
      mode: SERVER,
      shows: (messageId) => steps.shows(messageId),
    });
    const send = (path: string, method = 'GET') => {
      const url = `http://127.0.0.1:${port}${path}?directory=${encodeURIComponent(run.cwd)}`;
      const headers = { authorization: `Basic ${btoa(`${SERVER}:${password}`)}` };
      return fetch(url, { method, headers, signal: run.ended });
    };
    const ask: Ask = async (path, method) => (await send(path, method)).json();
    const abort = () => ask(`/session/${session.id}/abort`, 'POST');
    if (!brief.model && run.facts.model?.startsWith('opencode/') && (await isAnonymous(ask))) {
      await ask(`/session/${session.id}`, 'DELETE');
      throw run.explain.signedOut();
    }
    await steps.watch(await send('/event'), abort);
    return {
      ...session,
      async prompt(input) {
        await session.prompt(input).finally(() => steps.throwIfStopped());
        // Over ACP it counts only the last step.
        const messages = await ask(`/session/${session.id}/message`).catch(() => undefined);
        if (!Array.isArray(messages)) return;
        if (messages.at(-1)?.info.finish === 'length') throw outputLimit();
        Object.assign(run.facts, { inputTokens: 0, outputTokens: 0 });
        for (const { input, output, reasoning, cache } of messages.flatMap(({ info }) => info.tokens ?? []))
          run.tokens(input + cache.read + cache.write, output + reasoning);
      },
      async forget() {
        await abort();
        await ask(`/session/${session.id}`, 'DELETE');
      },
    };
  },
};

/** With no login and no model set, it would send the dialog to a free service that the user never chose. */
async function isAnonymous(ask: Ask): Promise<boolean> {
  if (Object(await ask('/config')).model) return false;
  const { providers } = (await ask('/config/providers')) as {
    providers: { id: string; options?: { apiKey?: string } }[];
  };
  return providers.some(({ id, options }) => id === 'opencode' && options?.apiKey === 'public');
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
