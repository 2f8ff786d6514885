import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { brainsOf, call, outcomeOf, requestOf, serve, tool } from '../brains/harness.ts';
import { tempFolder } from '../support/temp.ts';
import { CLIS, signIn } from './clis.ts';

/** The CLIs and their HTTP clients have limits of five minutes, so `WAIT_SECONDS=330` is telling. */
const WAIT_MS = Number(process.env.WAIT_SECONDS ?? 0) * 1000;

test.runIf(WAIT_MS)(
  "every CLI waits for a tool that is silent, as one is until the user's yes",
  async () => {
    const results = CLIS.map(async (cli) => {
      const server = await serve([{ calls: [call('a')] }, { text: 'Done' }]);
      const { env } = signIn(cli, server.url, tempFolder());
      const request = requestOf({ isTask: true, tools: [tool(() => delay(WAIT_MS, 'at last'))] });
      await outcomeOf(brainsOf([], { env }).think([cli.name], request));
      return server.requests[1]?.toolResults.join();
    });
    expect(await Promise.all(results)).toEqual(CLIS.map(() => expect.stringContaining('at last')));
  },
  WAIT_MS + 120_000,
);
