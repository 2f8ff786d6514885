import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { gate, lastOf, linesIn } from '../support/dialogs.ts';

const echo = (request: Parameters<typeof lastOf>[0]) => ({
  text: `Re ${lastOf(request).split('\n').at(-1)}`,
});

/** A hub whose assistant is in the middle of a turn that cannot be steered, since it ends by being stopped. */
async function busyTeam() {
  const team = await newTeam();
  const hub = await team.serve();
  const model = await team.addBrain((request) =>
    request.index === 0 ? { text: 'Hm', fail: 'hang' } : echo(request),
  );
  const first = team.start('say', 'assistant', 'first');
  await expect.poll(() => first.output.stdout).toBe('Hm');
  return { team, hub, model, first };
}

test('a message sent mid-turn is undelivered, can be withdrawn, and otherwise goes before that of a colleague', async () => {
  const { team, hub, model, first } = await busyTeam();
  team.write({
    'outbox/from-colleague.md': '---\nto: assistant\nfrom: researcher\nat: 2020-01-01\n---\nolder\n',
  });
  const regretted = team.start('say', 'assistant', 'regretted', '--id', 'oops');
  await expect.poll(() => regretted.output.stderr).toContain('crewfold withdraw oops');
  await team.json('send', 'assistant', 'second');
  expect(await team.json('dialogs')).toMatchObject([{ id: 'assistant', working: true, undelivered: 2 }, {}]);
  expect(await team.json('withdraw', 'oops')).toEqual({ id: 'oops', text: 'regretted' });
  expect(await regretted.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('withdrawn') });

  expect((await team.json('stop', 'assistant')).stopped).toHaveLength(1);
  expect((await first.ended).code).toBe(1);
  await expect.poll(() => linesIn(team, 'assistant')).toHaveLength(7);
  expect((await linesIn(team, 'assistant')).slice(3, 6)).toEqual([
    'user: second',
    'agent: Re second',
    'colleague: older',
  ]);
  expect(JSON.stringify(model.requests)).not.toContain('regretted');
  await hub.stop();
  team.expectCleanRepository();
});

test('a waiting message outlives a kill, and the interrupted one does not run again', async () => {
  const { team, hub, model } = await busyTeam();
  await team.json('send', 'assistant', 'second');
  await hub.stop('SIGKILL');
  await team.serve();
  await expect.poll(() => linesIn(team, 'assistant')).toContain('agent: Re second');
  expect(await team.json('unanswered')).toMatchObject([{ state: 'interrupted' }]);
  expect(model.requests).toHaveLength(2);
});

test('stopping the hub starts no waiting message', async () => {
  const { team, hub, model } = await busyTeam();
  await team.json('send', 'assistant', 'second');
  await hub.stop();
  expect(await team.json('outbox')).toMatchObject([{ text: 'second' }]);
  expect(model.requests).toHaveLength(1);
});

test('a message written offline is answered exactly once, whatever is then done to the files', async () => {
  const host = await newTeam();
  const model = await host.addBrain(echo);
  let hub = await host.serve();
  const laptop = await host.joinedBy();
  await hub.stop();
  laptop.write({ 'photo.txt': 'A list.' });
  const said = await laptop.json('say', 'assistant', 'From the plane', '--attach', laptop.path('photo.txt'));
  expect(said).toMatchObject({ turn: null, queued: expect.any(String) });
  const letter = { [`outbox/${said.queued}.md`]: String(laptop.read(`outbox/${said.queued}.md`)) };

  hub = await host.serve();
  await laptop.serve();
  await expect.poll(() => linesIn(laptop, 'assistant')).toHaveLength(2);
  expect(lastOf(model.requests[0] as never)).toMatch(/From the plane.*A list\./s);

  const [{ path }] = await host.json('search', 'plane', '--in', 'files');
  const whole = String(host.read(path));
  for (const files of [
    { [path]: whole.slice(0, whole.lastIndexOf('## ')) },
    { [path]: whole + whole },
    letter,
  ]) {
    host.write(files);
    await expect.poll(() => host.json('outbox')).toEqual([]);
  }
  expect(await laptop.run('say', 'assistant', 'again', '--id', said.queued)).toMatchObject({ code: 1 });
  await hub.stop();
  await (await host.serve()).stop();
  expect(model.requests).toHaveLength(1);
});

test('an edit to a message that comes after its answer is kept, and not run', async () => {
  const team = await newTeam();
  const model = await team.addBrain(echo);
  await team.serve();
  team.write({ 'outbox/hello.md': '\ufeff---\r\nTo: Assistant\r\n---\r\nBy hand\r\n' });
  await expect.poll(() => linesIn(team, 'assistant')).toEqual(['user: By hand', 'agent: Re By hand']);
  team.write({ 'outbox/hello.md': '---\nto: assistant\n---\nOther words\n' });
  await expect
    .poll(async () => (await linesIn(team, 'assistant')).at(-1))
    .toMatch(/^note: .*not run.*Other words/s);
  expect(model.requests).toHaveLength(1);
});

test('a message for nobody waits, and says why', async () => {
  const team = await newTeam({ 'outbox/lost.md': '---\nto: cook\n---\nSoup?\n' });
  await team.addBrain(echo);
  await team.serve();
  expect(await team.json('outbox')).toMatchObject([{ problem: expect.stringContaining('"cook"') }]);
  team.write({ 'agents/cook.md': 'You cook.\n' });
  await expect
    .poll(() => team.json('dialogs', '--all'))
    .toContainEqual(expect.objectContaining({ members: ['cook'], unread: 1 }));
});

test('what was waiting at a take-over is missed, and one action from an answer', async () => {
  const old = await newTeam();
  await old.json('send', 'assistant', 'waiting', '--id', 'w');
  const copy = new TestDevice();
  cpSync(old.root, copy.root, { recursive: true });
  const model = await copy.addBrain(() => ({ text: 'Here.' }));
  await copy.json('host', 'take');
  await (await copy.serve()).stop();
  expect(model.requests).toEqual([]);
  expect(await copy.json('unanswered')).toMatchObject([{ key: 'w', state: 'missed' }]);
  expect(await copy.json('retry', 'w')).toMatchObject({ reply: 'Here.' });
});

test('a message sent mid-turn steers the turn, and both senders get its reply', async () => {
  const team = await newTeam();
  await team.serve();
  const held = gate();
  const model = await team.addBrain(async ({ index }) => {
    await held.opened;
    return index === 0 ? { calls: [{ name: 'list_files', input: {} }] } : { text: 'Both done.' };
  });
  const first = team.json('say', 'assistant', 'first');
  await expect.poll(() => model.requests).toHaveLength(1);
  const second = team.json('say', 'assistant', 'and in blue');
  await expect.poll(() => team.json('outbox')).toHaveLength(1);
  held.open();
  expect(await second).toEqual(await first);
  expect(model.requests).toHaveLength(2);
  expect(await linesIn(team, 'assistant')).toEqual(['user: first', 'user: and in blue', 'agent: Both done.']);
});

test('a turn goes on when the laptop that asked loses its link, and stops when Ctrl+C is pressed there', async () => {
  const host = await newTeam();
  await host.serve();
  const laptop = await host.joinedBy();
  const held = gate();
  const model = await host.addBrain(async ({ index }) =>
    index > 0 ? { text: 'Hm', fail: 'hang' } : held.opened.then(() => ({ text: 'Whole.' })),
  );
  const dropped = laptop.start('say', 'assistant', 'first');
  await expect.poll(() => model.requests).toHaveLength(1);
  dropped.child.kill('SIGKILL');
  await dropped.ended;
  await host.json('status');
  held.open();
  await expect.poll(() => host.json('dialogs')).toMatchObject([{ unread: 1, last: { text: 'Whole.' } }, {}]);

  const stopped = laptop.start('say', 'assistant', 'second');
  await expect.poll(() => stopped.output.stdout).toBe('Hm');
  stopped.child.kill('SIGINT');
  await expect.poll(() => host.json('unanswered')).toMatchObject([{ state: 'failed' }]);
});

test('a reset to when a message was still waiting does not run it again', async () => {
  const team = await newTeam();
  const model = await team.addBrain(echo);
  await team.json('send', 'assistant', 'once');
  const waiting = team.git('rev-parse', 'HEAD').trim();
  await team.json('say', 'assistant', 'later');
  const asked = model.requests.length;
  team.git('reset', '--hard', waiting);
  expect(await team.json('outbox')).toHaveLength(1);
  await team.serve();
  await expect.poll(() => team.json('outbox')).toEqual([]);
  expect(model.requests).toHaveLength(asked);
});

test('a reply that comes while another commit is checked out is saved, with its message, on the way back', async () => {
  const team = await newTeam();
  const held = gate();
  const model = await team.addBrain(({ index }) =>
    index === 0 ? { text: 'One.' } : held.opened.then(() => ({ text: 'Two.' })),
  );
  await team.json('say', 'assistant', 'first');
  await team.serve();
  const second = team.start('say', 'assistant', 'second');
  await expect.poll(() => model.requests).toHaveLength(2);
  team.git('checkout', '-f', 'HEAD~1');
  held.open();
  await expect.poll(() => second.output.stderr).toContain('when the pause ends');
  team.git('checkout', '-f', 'main');
  expect((await second.ended).code).toBe(0);
  expect(await linesIn(team, 'assistant')).toEqual([
    'user: first',
    'agent: One.',
    'user: second',
    'agent: Two.',
  ]);
});

test('stopping a turn in a group stops the round, and archiving a bot its turn', async () => {
  const team = await newTeam();
  await team.serve();
  const model = await team.addBrain(() => ({ text: 'Hm', fail: 'hang' }));
  await team.json('group', 'Both', 'assistant', 'researcher');
  for (const [to, end, why] of [
    ['both', ['stop', 'both'], /assistant: It was stopped/],
    ['researcher', ['bot', 'archive', 'researcher'], /was archived/],
  ] as const) {
    const said = team.start('say', to, 'go');
    await expect.poll(() => said.output.stdout).toContain('Hm');
    await team.json(...end);
    expect(await said.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(why) });
  }
  expect(model.requests).toHaveLength(2);
  expect(await team.json('outbox')).toEqual([]);
});

test('a message for a set-up chat that has become a dialog goes to the new bot', async () => {
  const team = await newTeam();
  const calls = [
    { name: 'create_bot', input: { name: 'Cook', description: 'Cooks.', instructions: 'Cook.' } },
  ];
  await team.addBrain((request) => (request.index === 0 ? { calls } : echo(request)));
  const { conversation } = await team.json('bot', 'new');
  await team.json('say', conversation, 'A cook, please.');
  await team.json('card', 'yes', (await team.json('card', 'list'))[0].id, '--handle', 'chef');
  team.write({ 'outbox/late.md': `---\nto: ${conversation}\n---\nLate\n` });
  await team.serve();
  await expect.poll(() => linesIn(team, 'chef')).toContain('agent: Re Late');
});
