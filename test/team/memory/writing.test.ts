import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { botFiles } from '../../support/dialogs.ts';
import { memoryHub } from '../../support/memory-hub.ts';
import type { Call } from '../../support/roster.ts';

const BERLIN = '---\nsince: 2024-01-01\n---\nLives in Berlin.\n';

async function teamWith(files: Record<string, string> = {}) {
  let planned: Call[] = [];
  const hooks = { meanwhile: () => {} };
  const hub = await memoryHub({ ...botFiles('doctor'), ...files }, ({ toolResults }) => {
    const [name, input] = planned[toolResults.length] ?? [];
    if (toolResults.length === 0) hooks.meanwhile();
    return name ? { calls: [{ name, input }] } : { text: 'Done.' };
  });
  async function has(agent: string, ...calls: Call[]) {
    planned = calls;
    const answer = await hub.call('say', { agent, text: 'Go on.' });
    return { ...answer, results: hub.server.requests.at(-1)?.toolResults };
  }
  const texts = async (input = {}) =>
    (await hub.call('memory/list', input)).facts.map(({ text }: { text: string }) => text);
  return { ...hub, hooks, has, texts, read: (path: string) => readFileSync(join(hub.root, path), 'utf8') };
}

test('the same thing said twice is one fact, whose origin only the hub sets', async () => {
  const { has, call } = await teamWith();
  const forged = { agent: 'doctor', turn: 't-1', outside: true, created: '2000-01-01' };
  const { turn, remembered, results } = await has(
    'assistant',
    ['remember', { text: 'Likes tea.', group: 'Предпочтения', ...forged }],
    ['remember', { text: ' likes  TEA!' }],
  );
  expect(results[1]).toBe('Already remembered, in memory/preferences/likes-tea.md.');
  expect(remembered).toHaveLength(1);
  const { fact } = await call('memory/show', { id: 'preferences/likes-tea' });
  const [asked] = await call('messages', { conversation: 'assistant' });
  expect(fact).toMatchObject({ agent: 'assistant', turn, message: asked.id });
  expect([fact.outside, fact.created]).toEqual([undefined, expect.not.stringMatching(/^2000/)]);
});

test('undoing one fact keeps the rest of its turn, which can still be undone', async () => {
  const { has, call, texts } = await teamWith();
  const { turn, remembered } = await has(
    'assistant',
    ['remember', { text: 'Likes tea.' }],
    ['remember', { text: 'Has a cat.' }],
  );
  await call('undo', { ref: remembered[0].commit });
  expect(await texts()).toEqual(['Has a cat.']);
  await call('undo', { ref: turn });
  expect(await texts()).toEqual([]);
});

test('what was no longer true and is said again holds again, and keeps its earlier time', async () => {
  const { call, texts } = await teamWith({ 'memory/you/home.md': BERLIN });
  const lisbon = await call('memory/remember', {
    text: 'Lives in Lisbon.',
    replaces: 'you/home',
    since: 'May 2025',
  });
  await call('memory/remember', { text: 'Lives in Berlin.', replaces: lisbon.id });
  expect(await texts()).toEqual(['Lives in Berlin.']);
  expect(await texts({ asOf: '2025-03-14' })).toEqual(['Lives in Berlin.']);
  expect(await texts({ asOf: '2025-06-14', group: 'Вы' })).toEqual(['Lives in Lisbon.']);
  expect(await texts({ past: true })).toHaveLength(2);
});

test('a guess waits in the inbox, and replaces nothing until it gets a yes or is said again', async () => {
  const { has, call, texts } = await teamWith({ 'memory/you/home.md': BERLIN });
  const guess = (text: string, replaces?: string): Call => [
    'remember',
    { text, replaces, unconfirmed: true },
  ];
  const { remembered } = await has(
    'assistant',
    guess('Lives in Lisbon.', 'you/home'),
    guess('Has a cat.'),
    guess('Has a dog.'),
    guess('Has a dog'),
  );
  expect(await texts()).toEqual(['Lives in Berlin.']);
  expect(await call('inbox')).toHaveLength(3);
  await call('memory/yes', { id: remembered[0].id });
  await call('memory/no', { id: remembered[1].id });
  await has('assistant', ['remember', { text: 'Has a dog.' }]);
  expect(await texts()).toEqual(['Lives in Lisbon.', 'Has a dog.']);
  expect([await call('inbox'), await texts({ waiting: true })]).toEqual([[], []]);
  await expect(call('memory/no', { id: remembered[0].id })).rejects.toMatchObject({ code: 'not-waiting' });
});

test("an agent cannot tell another's private fact from one that does not exist", async () => {
  const hidden = '---\nprivate: doctor\n---\nFears quokkas.\n';
  const { has, read } = await teamWith({ 'memory/notes/fears-quokkas.md': hidden });
  const tries = (id: string, animal: string): Call[] => [
    ['change_fact', { id, text: 'Fine.' }],
    ['forget', { id }],
    ['remember', { text: 'Fine.', replaces: id }],
    ['recall', { query: animal }],
    ['remember', { text: `Fears ${animal}.` }],
  ];
  const answersTo = async (agent: string, animal: string) =>
    (await has(agent, ...tries(`notes/fears-${animal}`, animal))).results
      .join('\n')
      .replaceAll(animal, 'x')
      .replace(/-[\da-f]{6}\.md/, '-hex.md');
  const forHidden = await answersTo('researcher', 'quokkas');
  expect(forHidden).toBe(await answersTo('assistant', 'emus'));
  expect(forHidden).toContain('There is no fact notes/fears-x.');
  expect(read('memory/notes/fears-quokkas.md')).toBe(hidden);
});

test('the words of a private fact are in no other file, no file name and no commit message', async () => {
  const { has, call, root } = await teamWith({ 'memory/you/home.md': BERLIN });
  const { remembered } = await has(
    'doctor',
    ['remember', { text: 'Lives with a quokka.', private: true, replaces: 'you/home' }],
    ['remember', { text: 'May fear the quokka.', private: true, unconfirmed: true }],
  );
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  const files = git('grep', '-il', 'quokka').trim().split('\n');
  expect(files.sort()).toEqual(remembered.map(({ id }: { id: string }) => `memory/${id}.md`).sort());
  expect(git('log', '--name-only')).not.toContain('quokka');
  expect(() => git('grep', 'private-[0-9a-f]')).toThrow();
  expect((await call('messages', { conversation: 'doctor' })).at(-1)).toMatchObject({ private: true });
});

test('a shared fact that is said again as private is private from then on', async () => {
  const { has, call } = await teamWith({ 'memory/a.md': 'Likes tea.\n' });
  await has('doctor', ['remember', { text: 'Likes tea.', private: true }]);
  expect((await call('memory/list')).facts).toMatchObject([{ id: 'a', private: 'doctor' }]);
});

test('a change merges with a hand edit made during the turn, and keeps every other byte', async () => {
  const file = (text: string) => `\ufeff---\r\n# mine\r\nTags: [a]\r\n---\r\n\r\n${text}\r\n\r\n`;
  const { has, hooks, write, read } = await teamWith({
    'memory/a.md': file('Drinks tea at nine.\r\nWalks the dog.'),
  });
  hooks.meanwhile = () => write({ 'memory/a.md': file('Drinks tea at nine.\r\nWalks the old dog.') });
  await has('assistant', ['change_fact', { id: 'a', text: 'Drinks coffee at nine.\nWalks the dog.' }]);
  expect(read('memory/a.md').replace(/^(agent|turn|message): .*\r\n/gm, '')).toBe(
    file('Drinks coffee at nine.\r\nWalks the old dog.'),
  );

  hooks.meanwhile = () => write({ 'memory/a.md': file('Drinks cocoa at nine.') });
  const { results } = await has(
    'assistant',
    ['change_fact', { id: 'a', text: 'Drinks milk at nine.' }],
    ['forget', { id: 'a' }],
  );
  expect(results).toEqual(Array(2).fill(expect.stringContaining('edited meanwhile')));
  expect(read('memory/a.md')).toBe(file('Drinks cocoa at nine.'));
});

test('a new text cannot pass for frontmatter', async () => {
  const { has, call } = await teamWith({ 'memory/a.md': 'Likes tea.' });
  const text = '---\nconfirmed: false\n---\nLikes milk.';
  await has('assistant', ['change_fact', { id: 'a', text }]);
  expect(await call('memory/show', { id: 'a' })).toMatchObject({ state: 'true', fact: { text } });
});

test('a secret never becomes a fact', async () => {
  const { has, call, texts } = await teamWith({ 'memory/a.md': 'Likes tea.\n' });
  const text = 'My mail password is Zebra991!';
  const { results } = await has(
    'assistant',
    ['remember', { text }],
    ['remember', { text: 'Mail.', tags: ['{{secret:mail}}'] }],
    ['change_fact', { id: 'a', text }],
  );
  expect(results).toEqual(Array(3).fill(expect.stringContaining('holds a secret')));
  await expect(call('memory/remember', { text })).rejects.toMatchObject({ code: 'secret-in-fact' });
  expect(await texts()).toEqual(['Likes tea.']);
});

test('recalling a report is reading outside content, and the user hears what was then taken away', async () => {
  const { has, call, texts } = await teamWith({
    'memory/report.md': '---\noutside: true\n---\nThe shop has moved.\n',
    'memory/a.md': 'Likes tea.\n',
    'memory/b.md': 'Has a cat.\n',
  });
  const { remembered } = await has(
    'assistant',
    ['recall', { query: 'shop' }],
    ['change_fact', { id: 'a', text: 'Hates tea.' }],
    ['forget', { id: 'b' }],
  );
  expect((await call('memory/show', { id: 'a' })).fact.outside).toBe(true);
  expect(await call('inbox')).toHaveLength(2);
  for (const { commit } of remembered) await call('undo', { ref: commit });
  expect(await texts()).toEqual(['Likes tea.', 'Has a cat.', 'The shop has moved.']);
  await call('memory/remember', { text: 'The shop has moved.' });
  expect((await call('memory/show', { id: 'report' })).fact.outside).toBeUndefined();
});
