import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUDGET_TOKENS, tokensIn } from '../../../src/team/memory/context/budget.ts';
import { botFiles, gate } from '../../support/dialogs.ts';
import { memoryHub, otherFacts } from '../../support/memory-hub.ts';
import { tempFolder } from '../../support/temp.ts';

const fact = (fields: string, text: string) => `---\n${fields}\n---\n${text}\n`;
const factsIn = (prompt: string) => /\[Crewfold: from the team's memory.*(\n- .*)*/.exec(prompt)?.[0] ?? '';

test('a turn is shown what is about the user and what its message recalls, beside that message', async () => {
  const hub = await memoryHub({
    ...otherFacts(),
    'memory/you/nuts.md': 'Allergic to nuts.\n',
    'memory/people/mira.md': 'Mira plays the oboe.\n',
  });
  const first = await hub.say('assistant', 'Which instrument does Mira play?');
  expect(first).toMatch(/Allergic to nuts.*plays the oboe.*Which instrument does Mira play\?$/s);
  expect(first).not.toContain('rivets');
  // Too short to recall anything by itself.
  expect(await hub.say('assistant', 'Since when?')).toMatch(/Noted\..*plays the oboe.*Since when\?$/s);
  expect(hub.server.requests[1]?.system).toBe(hub.server.requests[0]?.system);
  expect(JSON.stringify(await hub.call('messages', { conversation: 'assistant' }))).not.toContain('oboe');
});

test('a small memory is shown whole, and a fact that is forgotten, changed, retired or made private is gone at once', async () => {
  const names = ['forgotten', 'changed', 'retired', 'hidden', 'broken'];
  const hub = await memoryHub({
    ...Object.fromEntries(names.map((name) => [`memory/you/${name}.md`, `The ${name} one.\n`])),
    'memory/car.md': 'The car is green.\n',
  });
  expect(factsIn(await hub.say('assistant', 'Hello')).match(/^- /gm)).toHaveLength(6);
  rmSync(join(hub.root, 'memory/you/forgotten.md'));
  hub.write({
    'memory/you/changed.md': 'A new wording.\n',
    'memory/you/retired.md': fact('until: 2020-01-01', 'The retired one.'),
    'memory/you/hidden.md': fact('private: researcher', 'The hidden one.'),
    'memory/you/broken.md': fact('private: {researcher', 'The broken one.'),
  });
  const prompt = await hub.say('assistant', `And the ${names.join(', ')}?`);
  expect(prompt).not.toMatch(/The \w+ one/);
  expect(prompt).toMatch(/A new wording.*The car is green/s);
});

test('facts stay within the budget in any script, the important ones first, and a long one is cut', async () => {
  const many = Array.from({ length: 40 }, (_, n) => [
    [`memory/preferences/${n}.md`, `Любит вещь номер ${n}. ${'Очень. '.repeat(10)}\n`],
    [`memory/notes/${n}.md`, `熊猫${n}。${'它们吃竹子。'.repeat(500)}\n`],
  ]);
  const hub = await memoryHub({
    ...Object.fromEntries(many.flat()),
    'memory/preferences/z.md': fact('importance: 5', 'Never call before nine.'),
  });
  const shown = factsIn(await hub.say('assistant', '熊猫吃什么？'));
  expect(tokensIn(shown)).toBeLessThanOrEqual(BUDGET_TOKENS);
  expect(shown.length).toBeLessThan(3500);
  expect(shown).toMatch(/^[^\n]*\n- [^\n]*Never call before nine.*熊猫.*more in its file/s);
});

test('an outside fact enters only when it is recalled, and the turn has then read outside content', async () => {
  const hub = await memoryHub({ 'memory/you/tea.md': fact('outside: true', 'Prefers oolong.') });
  expect(await hub.say('assistant', 'Good morning')).not.toContain('oolong');
  expect(await hub.say('assistant', 'Order oolong')).toMatch(/outside report.*Prefers oolong/);
  const messages: { role: string; outside?: boolean }[] = await hub.call('messages', {
    conversation: 'assistant',
  });
  expect(messages.filter(({ role }) => role === 'agent').map(({ outside }) => outside)).toEqual([
    undefined,
    true,
  ]);
});

test('a private fact is volunteered only where no other agent reads the reply', async () => {
  const hub = await memoryHub(
    {
      ...botFiles('doctor'),
      'memory/you/knee.md': fact('private: doctor', 'The knee was operated on.'),
      'memory/you/walks.md': 'Walks daily.\n',
      'conversations/ward/conversation.json': JSON.stringify({
        kind: 'group',
        members: ['doctor', 'assistant'],
      }),
    },
    ({ messages, toolResults }) =>
      messages.at(-1)?.text.endsWith('Consult') && toolResults.length === 0
        ? {
            calls: [
              {
                name: 'ask_colleague',
                input: { to: 'doctor', text: 'How is the knee? See #memory/you/knee.md' },
              },
            ],
          }
        : { text: 'Noted.' },
  );
  await hub.say('assistant', 'Consult');
  await expect
    .poll(() => hub.server.requests.some(({ system }) => system.includes('id is doctor')))
    .toBe(true);
  await hub.say('ward', '@<bot:doctor> How is the knee?');
  await hub.call('tasks/run', { dir: tempFolder(), prompt: 'Write on the knee', agent: 'doctor' });
  const sent = hub.server.requests.map(({ messages }) =>
    factsIn(messages.map(({ text }) => text).join('\n')),
  );
  for (const facts of sent) expect(facts).toMatch(/Walks daily\."$/);
  expect(sent.join()).not.toContain('operated');
  expect(await hub.say('doctor', 'Hello')).toMatch(/private\) "The knee was operated on/);
});

test('an agent with no tool that reads gets no facts, and a secret in a fact is concealed', async () => {
  const token = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
  const hub = await memoryHub({
    'agents/surfer.md': fact('description: Surfs.\ntools: WebSearch', ''),
    'memory/you/key.md': `Deploys with ${token} daily.\n`,
    'memory/you/long.md': `${'word '.repeat(156)}${token} and more.\n`,
  });
  expect(await hub.say('surfer', 'Who deploys?')).not.toContain('Deploys');
  const prompt = await hub.say('assistant', 'Who deploys?');
  expect(prompt).toContain('Deploys with {{secret:');
  expect(prompt).not.toContain('ghp_');
});

test('a message that joins a turn brings its own facts, and none twice', async () => {
  const held = gate();
  const files = {
    ...otherFacts(),
    'memory/you/nuts.md': 'Allergic to nuts.\n',
    'memory/mira.md': 'Mira plays the oboe.\n',
  };
  const hub = await memoryHub(files, async ({ index }) => {
    await held.opened;
    return index === 0 ? { calls: [{ name: 'list_files', input: {} }] } : { text: 'Done.' };
  });
  const turn = hub.say('assistant', 'Plan dinner');
  await expect.poll(() => hub.server.requests.length).toBe(1);
  await hub.call('send', { agent: 'assistant', text: 'Mira comes too' });
  held.open();
  expect((await turn).match(/Allergic|oboe|Mira comes/g)).toEqual(['Allergic', 'oboe', 'Mira comes']);
});
