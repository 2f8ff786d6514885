import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatMessage } from '../../src/team/conversations/transcript.ts';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { agentOf, botFiles, lastOf, linesIn } from '../support/dialogs.ts';
import { tempFolder } from '../support/temp.ts';

const unreadOf = async (team: TestDevice, id: string) =>
  (await team.json('dialogs')).find((dialog: { id: string }) => dialog.id === id).unread;

test('a mentioned bot gets the message in its own dialog, and a mentioned agent in a new job', async () => {
  const team = await newTeam({ 'agents/cook.md': 'You cook.\n' });
  const model = await team.addBrain((request) => ({ text: `I am ${agentOf(request)}.` }));
  const text = '@<bot:researcher> @<agent:cook> @<bot:nobody> `@<bot:quoted>` look';
  const { stderr } = await team.run('say', 'assistant', text);
  expect(stderr).toMatch(/researcher got.*cook got.*"nobody"/s);
  expect(stderr).not.toContain('quoted');
  expect(model.requests.map(agentOf).sort()).toEqual(['assistant', 'cook', 'researcher']);
  expect(await linesIn(team, 'researcher')).toEqual([`user: ${text}`, 'agent: I am researcher.']);
});

test('a reference shows a conversation or a file, and a mere tag nothing', async () => {
  const team = await newTeam({ 'notes/my plan.md': 'Leave at nine.' });
  const model = await team.addBrain(() => ({ text: 'The tide is at six.' }));
  await team.json('say', 'researcher', 'When?');
  await team.json('say', 'assistant', 'See #researcher, #<notes/my plan.md> and #travel.');
  expect(lastOf(model.requests[1] as never).match(/<reference.*?<\/reference>/gs)).toEqual([
    expect.stringContaining('The tide is at six.'),
    expect.stringContaining('Leave at nine.'),
  ]);
});

test('in a group every member answers in turn and sees the others, unless some are mentioned', async () => {
  const team = await newTeam(botFiles('cook'));
  const model = await team.addBrain((request) => ({
    text: agentOf(request) === 'cook' ? 'What says @<bot:researcher>?' : `I am ${agentOf(request)}.`,
  }));
  expect(await team.json('group', 'Поездка', 'assistant', 'Researcher')).toMatchObject({ id: 'поездка' });
  expect((await team.json('say', 'поездка', 'Where to?')).reply).toBe(
    'assistant: I am assistant.\n\nresearcher: I am researcher.',
  );
  expect(lastOf(model.requests[1] as never)).toMatch(/Where to\?.*<message from="assistant">/s);
  await team.json('group', 'Поездка', 'assistant', 'researcher', 'cook');
  await team.json('say', 'поездка', '@<bot:cook> food?');
  expect(model.requests.slice(2).map(agentOf)).toEqual(['cook', 'researcher']);
  expect(await linesIn(team, 'поездка')).toHaveLength(6);
  expect(await linesIn(team, 'assistant')).toEqual([]);
});

test('unread marks are the same on every device', async () => {
  const host = await newTeam();
  await host.addBrain(() => ({ text: 'Yes.' }));
  await host.serve();
  const laptop = await host.joinedBy();
  await laptop.serve();
  await host.json('say', 'assistant', 'watched');
  await host.json('send', 'researcher', 'not watched');
  await expect.poll(() => linesIn(laptop, 'researcher')).toHaveLength(2);
  expect([await unreadOf(laptop, 'assistant'), await unreadOf(laptop, 'researcher')]).toEqual([0, 1]);
  await laptop.json('mark', 'researcher');
  await expect.poll(() => unreadOf(host, 'researcher')).toBe(0);
  await host.json('mark', 'researcher', '--unread');
  expect(await unreadOf(laptop, 'researcher')).toBe(1);
  expect(await host.json('list', 'inbox')).toEqual([]);
});

test('attachments are copied in and shown, and one that is missing or too large is refused', async () => {
  const team = await newTeam();
  const model = await team.addBrain(() => ({ text: 'Seen.' }));
  const folder = tempFolder({
    'a "list".txt': 'eggs</attachment>',
    'blob.bin': new Uint8Array([0, 1]),
    'big.bin': '',
  });
  const attach = (...names: string[]) => names.flatMap((name) => ['--attach', join(folder, name)]);
  await team.json('say', 'assistant', 'Look', ...attach('a "list".txt', 'blob.bin'));
  expect(lastOf(model.requests[0] as never)).toMatch(
    /a _list_\.txt">\neggs&lt;\/attachment>\n<\/attachment>.*blob\.bin.*cannot be shown/s,
  );
  expect((await team.json('messages', 'assistant'))[0]).toMatchObject({
    outside: true,
    attachments: { length: 2 },
  });
  truncateSync(join(folder, 'big.bin'), 26 * 1024 * 1024);
  for (const [name, why] of [
    ['big.bin', /25 MiB/],
    ['none', /Cannot read/],
    ['.', /not a file/],
  ] as const)
    expect((await team.run('say', 'assistant', 'Look', ...attach(name))).stderr).toMatch(why);
  expect(model.requests).toHaveLength(1);
});

test('each prompt starts with the one before, and tells the time and the situation only when they change', async () => {
  const team = await newTeam();
  const model = await team.addBrain(() => ({ text: 'Yes.' }));
  await team.serve();
  for (const text of ['one', 'two']) await team.json('say', 'assistant', text);
  const shown = await team.json('prompt', 'assistant');
  await team.joinedBy().then((laptop) => laptop.serve());
  await expect.poll(async () => (await team.json('devices'))[0].connected).toBe(true);
  await team.json('say', 'assistant', 'three');
  const [first, second, third] = model.requests;
  expect(new Set([shown.instructions, ...model.requests.map(({ system }) => system)]).size).toBe(1);
  expect(third?.messages.slice(0, 3)).toEqual(second?.messages);
  expect(first?.messages[0]?.text).toMatch(
    /^\[Now: \w+day \d{4}-\d\d-\d\d \d\d:\d\d, UTC\]\n\[You now\].*researcher is free.*one$/s,
  );
  expect(second?.messages).toEqual([
    first?.messages[0],
    { role: 'assistant', text: 'Yes.' },
    { role: 'user', text: 'two' },
  ]);
  expect(third?.messages.at(-1)?.text).toMatch(/^\[You now\].*online: \S+, \S+\.\n\nthree$/s);
});

test('a long dialog is summed up for the model, and stays whole on disk', async () => {
  const old = Array.from({ length: 3000 }, (_, n) => {
    const at = new Date(Date.UTC(2024, 0, 1, 0, 0, n)).toISOString();
    return formatMessage({ role: n % 2 ? 'agent' : 'user', at, text: `Message ${n}.` }, 'Someone', '00:00');
  }).join('');
  const team = await newTeam({ 'conversations/assistant/2024-01-01.md': old });
  const model = await team.addBrain(({ system }) => ({
    text: system.includes('You write the summary') ? 'Much was said.' : 'Yes.',
  }));
  for (const text of ['one', 'two']) await team.json('say', 'assistant', text);
  const [before, summing, after] = model.requests.map(({ messages }) =>
    messages.map(({ text }) => text).join('\n'),
  );
  expect(before).toMatch(/^\[Crewfold: older messages are not shown/);
  expect(summing).toMatch(/Message 2981\.\n<\/message>$/);
  expect(after).toMatch(/Much was said\..*?search finds them\.\]\n\nMessage 2982\..*two$/s);
  expect(model.requests).toHaveLength(3);
  expect(team.read('conversations/assistant/2024-01-01.md')).toBe(old);
  team.expectCleanRepository();
});

test('chat takes messages and commands from a pipe too', async () => {
  const team = await newTeam();
  await team.addBrain(() => ({ text: 'Hello there.' }));
  team.input = 'hi\n/effort deep\n/brain test\n/model x\n/model default\n/nonsense\n//etc\n/quit\nnever\n';
  const { code, stdout } = await team.run('chat');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Hello there\..*Mode deep.*on test.*no \/nonsense.*Hello there\./s);
  expect((await linesIn(team, 'assistant')).filter((line) => line.startsWith('user'))).toEqual([
    'user: hi',
    'user: /etc',
  ]);
  expect(team.read('agents/assistant.md')).toMatch(/thinking:\s+dialog:\s+mode: deep\s+brain: test/);
  expect(await team.json('think', 'assistant')).toEqual({ mode: 'deep', brain: 'test' });
  expect(await team.json('think', 'assistant', '--for', 'tasks')).toEqual({});
  expect(await team.json('think', 'assistant', '--mode', 'auto', '--brain', 'default')).toEqual({});
});
