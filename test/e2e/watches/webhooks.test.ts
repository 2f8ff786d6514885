import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { gate, linesIn } from '../../support/dialogs.ts';
import { refusalOf } from '../../support/roster.ts';
import { githubToken } from '../../support/secrets.ts';
import { standingOf, watchFile, watchingTeam } from '../../support/watches.ts';

const HOOKS = { 'watches/ci.md': watchFile('webhook: true'), 'watches/other.md': watchFile('webhook: true') };

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

async function call(
  url: string,
  headers: Record<string, string>,
  body: string | Uint8Array<ArrayBuffer> = '',
) {
  const response = await fetch(url, { method: 'POST', headers, body });
  return { status: response.status, body: await response.json() };
}

test('a webhook takes its own token alone, and that token opens nothing else', async () => {
  const { team, wakings, woken } = await watchingTeam(HOOKS);
  const { origin } = await team.serve();
  expect((await standingOf(team, 'ci')).state).toBe('needs-token');
  const { url, token } = await team.json('watch', 'token', 'ci');
  const others = [(await team.json('watch', 'token', 'other')).token, (await team.json('token')).token];
  const refusals = [
    await call(url, {}),
    await call(`${url}?token=${token}`, {}),
    await call(`${origin}/api/hooks/unknown`, bearer(token)),
    ...(await Promise.all(others.map((other) => call(url, bearer(other))))),
  ];
  expect(refusals).toEqual(refusals.map(() => ({ status: 401, body: refusals[0]?.body })));
  expect((await fetch(`${origin}/api/agents`, { headers: bearer(token) })).status).toBe(401);

  expect((await call(url, bearer(token), `Build failed with ${githubToken()}`)).status).toBe(202);
  expect(await woken(1)).toMatch(/Build failed with \{\{secret:/);
  expect(await team.json('messages', 'cook')).toContainEqual(
    expect.objectContaining({ role: 'note', outside: true }),
  );

  const renewed = (await team.json('watch', 'token', 'ci', '--renew')).token;
  expect((await call(url, bearer(token))).status).toBe(401);
  const signed = (body: string) => ({
    'x-hub-signature-256': `sha256=${createHmac('sha256', renewed).update(body).digest('hex')}`,
  });
  expect((await call(url, signed('{}'), '{ }')).status).toBe(401);
  expect((await call(url, { ...signed('{}'), 'x-github-event': 'ping' }, '{}')).body).toEqual({
    status: 'ping',
  });
  expect((await call(url, { ...signed('{}'), 'x-github-event': 'push' }, '{}')).status).toBe(202);
  expect(await woken(2)).toContain('X-GitHub-Event: push');
  expect(wakings).toHaveLength(2);
});

test('a delivery that was accepted outlasts a kill, and its id fires once', async () => {
  const held = gate();
  const { team, wakings, woken } = await watchingTeam(HOOKS, () =>
    held.opened.then(() => ({ text: 'Seen.' })),
  );
  const hub = await team.serve();
  const { url, token } = await team.json('watch', 'token', 'ci');
  await call(url, bearer(token), new Uint8Array([0, 255]));
  expect(await woken(1)).toContain('2 bytes that are not text');
  const deliver = () => call(url, { ...bearer(token), 'idempotency-key': 'run/7' }, 'Seven');
  expect((await Promise.all([deliver(), deliver()])).map(({ status }) => status).sort()).toEqual([200, 202]);
  await hub.stop('SIGKILL');
  held.open();
  await team.serve();
  expect(await woken(2)).toContain('Seven');
  expect(await deliver()).toEqual({ status: 200, body: { status: 'duplicate' } });
  expect(wakings).toHaveLength(2);
});

test('too much, too often, a paused watch, an archived agent and a replica are each refused by name', async () => {
  const { team, woken } = await watchingTeam(HOOKS, () => ({ fail: 'hang' }));
  await team.serve();
  const { url, token } = await team.json('watch', 'token', 'ci');
  const refusal = async (body = '', to = url) => {
    const answer = await call(to, bearer(token), body);
    return `${answer.status} ${Object(answer.body).error?.code}`;
  };
  await call(url, bearer(token), 'word '.repeat(200_000));
  expect((await woken(1)).length).toBeLessThan(14_000);
  for (let count = 0; count < 20; count++) expect((await call(url, bearer(token))).status).toBe(202);
  expect(await refusal()).toBe('429 rate-limited');
  await team.json('watch', 'pause', 'ci');
  expect(await refusal()).toBe('409 watch-paused');
  await team.json('watch', 'resume', 'ci');
  await team.json('bot', 'archive', 'cook');
  expect(await refusal()).toBe('409 watch-archived');
  expect(await refusal('x'.repeat(1024 * 1024 + 1))).toBe('413 body-too-large');

  const laptop = await team.joinedBy();
  expect(await refusal('', `${(await laptop.serve()).origin}/api/hooks/ci`)).toBe('503 not-host');
  expect((await refusalOf(laptop, 'watch', 'token', 'ci')).code).toBe('not-host');
});

const KILLS = Number(process.env.KILLS ?? 2);

test(
  'with the hub killed at random, each delivery and each new file is in exactly one waking',
  async () => {
    const files = { ...HOOKS, 'watches/notes.md': watchFile('files: notes') };
    const { team } = await watchingTeam({
      ...files,
      'agents/cook.md': '---\nbackgroundRunsPerDay: 1000\n---\nCook.\n',
    });
    const { token } = await team.json('watch', 'token', 'ci');
    const deliver = (origin: string, round: number) =>
      call(
        `${origin}/api/hooks/ci`,
        { ...bearer(token), 'idempotency-key': `${round}` },
        `Delivery ${round}.`,
      );
    const unanswered: number[] = [];
    for (let round = 0; round < KILLS; round++) {
      const hub = await team.serve();
      team.write({ [`notes/${round}.md`]: 'New.\n' });
      setTimeout(() => hub.stop('SIGKILL'), Math.random() ** 3 * 3000);
      await deliver(hub.origin, round).catch(() => unanswered.push(round));
      await hub.ended;
    }
    const hub = await team.serve();
    for (const round of unanswered) await deliver(hub.origin, round);
    const expected = Array.from({ length: KILLS }, (_, round) => [
      `Delivery ${round}.`,
      `notes/${round}.md: added`,
    ]);
    const told = async () =>
      (await linesIn(team, 'cook')).join().match(/Delivery \d+\.|notes\/\d+\.md: added/g);
    await expect.poll(async () => (await told())?.sort()).toEqual(expected.flat().sort());
  },
  120_000 + KILLS * 10_000,
);
