import { expect, test } from 'vitest';
import { processesIn, serve } from '../brains/harness.ts';
import { agentFile, hostAndLaptop } from '../support/machines.ts';
import { CLIS, type Cli, signIn } from './clis.ts';

test("Claude Code thinks on the laptop with the laptop's login, and ends when the host is killed", async () => {
  const { host, hub, laptop, sees } = await hostAndLaptop(
    agentFile('assistant', 'brains: [claude-code@laptop]'),
  );
  const model = await serve([
    { calls: [{ name: 'remember', input: { text: 'Vera likes basil.' } }] },
    { text: 'Remembered.' },
    { fail: 'hang' },
  ]);
  Object.assign(laptop.env, signIn(CLIS[0] as Cli, model.url, laptop.home).env);
  await laptop.json('machine', 'offer', '--brain', 'claude-code');
  await laptop.serve();
  await sees({ online: true });
  expect(await host.json('say', 'assistant', 'Basil')).toMatchObject({
    reply: 'Remembered.',
    brain: 'claude-code@laptop',
  });
  expect(await host.json('list', 'facts')).toHaveLength(1);

  host.start('say', 'assistant', 'And now?');
  await expect.poll(() => model.requests).toHaveLength(3);
  const state = (await laptop.json('status')).state;
  expect(processesIn(state)).not.toEqual([]);
  await hub.stop('SIGKILL');
  await expect.poll(() => processesIn(state)).toEqual([]);
});
