import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { openAcp } from './acp.ts';
import { type Driver, SERVER } from './driver.ts';
import { configOf } from './opencode-config.ts';
import type { Run } from './run.ts';

const POLL_MS = 250;
/** Its own first pause is shorter, so a longer one is the server's `Retry-After`. */
const OWN_PAUSE_SECONDS = 5;

type Ask = (path: string, method?: string) => Promise<unknown>;

/** ACP says nothing of a retry and cannot delete a session. OpenCode's own server, on loopback, does both. */
export const opencode: Driver = {
  async open(run, brief) {
    const [port, password] = [await freePort(), randomBytes(24).toString('hex')];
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
    });
    const ask: Ask = async (path, method = 'GET') => {
      const url = `http://127.0.0.1:${port}${path}?directory=${encodeURIComponent(run.cwd)}`;
      const headers = { authorization: `Basic ${btoa(`${SERVER}:${password}`)}` };
      return (await fetch(url, { method, headers })).json();
    };
    if (!brief.model && run.facts.model?.startsWith('opencode/') && (await isAnonymous(ask))) {
      await ask(`/session/${session.id}`, 'DELETE');
      throw run.explain.signedOut();
    }
    void failOnRetry(run, ask, session.id);
    return {
      ...session,
      async prompt(input) {
        await session.prompt(input);
        // Over ACP it counts only the last step.
        const messages = await ask(`/session/${session.id}/message`).catch(() => undefined);
        if (!Array.isArray(messages)) return;
        Object.assign(run.facts, { inputTokens: 0, outputTokens: 0 });
        for (const { input, output, reasoning, cache } of messages.flatMap(({ info }) => info.tokens ?? []))
          run.tokens(input + cache.read + cache.write, output + reasoning);
      },
      async forget() {
        await ask(`/session/${session.id}/abort`, 'POST');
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

/** It would wait in silence for as long as the model's server asks, and has no setting against that. */
async function failOnRetry(run: Run, ask: Ask, id: string): Promise<void> {
  while (!run.ended.aborted) {
    const status = Object(await ask('/session/status').catch(() => ({})))[id];
    if (status?.type === 'retry') {
      const seconds = Math.ceil((status.next - Date.now()) / 1000);
      const words = String(status.message);
      return run.fail(
        seconds > OWN_PAUSE_SECONDS ? run.explain.refusal(words, 429, seconds) : run.explain.refusal(words),
      );
    }
    await delay(POLL_MS, undefined, { ref: false });
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
