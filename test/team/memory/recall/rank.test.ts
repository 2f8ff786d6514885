import { expect, onTestFinished, test } from 'vitest';
import { openFolder, USER } from '../../../../src/engine/index.ts';
import { dayAsOf } from '../../../../src/team/memory/recall/as-of.ts';
import { type Question, rank } from '../../../../src/team/memory/recall/rank.ts';
import { teamCollections } from '../../../../src/team/team.ts';
import { tempFolder } from '../../../support/temp.ts';

const fact = (text: string, ...fields: string[]) => `---\n${fields.join('\n')}\n---\n${text}\n`;

async function memoryOf(facts: Record<string, string>) {
  const files = Object.fromEntries(Object.entries(facts).map(([id, text]) => [`memory/${id}.md`, text]));
  const team = await openFolder(tempFolder(files), { collections: teamCollections, watch: false });
  onTestFinished(() => team.close());
  const hits = (text: string, more?: Partial<Question>) =>
    rank(team, { text, reader: 'user', limit: 5, ...more });
  return {
    team,
    hits,
    ids: (text: string, more?: Partial<Question>) => hits(text, more).map(({ fact }) => fact.id),
    write: (path: string, text: string) =>
      team.queue.change({ author: USER }, async (draft) => {
        await draft.read(path);
        draft.write(path, text);
      }),
  };
}

const EVERYDAY = {
  nuts: 'The user has a nut allergy.',
  bike: 'The user bought a bike.',
  kids: 'The user has two children.',
  will: 'Will is a plumber.',
  орехи: 'У пользователя аллергия на орехи.',
  казань: 'Пользователь живёт в Казани.',
  上海: '用户住在上海。',
  猫: '用户养了一只猫。',
};

test.each([
  ['What am I allergic to?', ['nuts']],
  ['What did I buy?', ['bike']],
  ["What's my child's school?", ['kids']],
  ['Who is Will?', ['will']],
  ['Я аллергик?', ['орехи']],
  ['Можно мне ореховый торт?', ['орехи']],
  ['Где я живу?', ['казань']],
  ['我住在哪里', ['上海']],
  ['我住哪儿？', ['上海']],
  ['我的猫叫什么', ['猫']],
  ['Will it rain in the evening?', []],
  ['What is it that he has?', []],
  ['А что у меня на это?', []],
  ['你在做什么', []],
  ['早上天气怎么样', []],
  ['', []],
])('"%s" finds %j', async (question, ids) => {
  expect((await memoryOf(EVERYDAY)).ids(question)).toEqual(ids);
});

test('a question at the end of a very long message is read', async () => {
  const { ids } = await memoryOf(EVERYDAY);
  const filler = Array.from({ length: 20_000 }, (_, number) => `w${number}`).join(' ');
  expect(ids(`${filler} Am I allergic?`)).toEqual(['nuts']);
});

const HOMES = {
  oslo: fact('The user lives in Oslo.', 'created: 2023-01-10', 'until: 2024-06-01'),
  porto: fact('The user lives in Porto.', 'created: 2024-06-01'),
  riga: fact('The user lives in Riga.', 'replacedBy: oslo'),
  guess: fact('The user lives on a boat.', 'confirmed: false'),
};

test('a retired fact comes back only for a time at which it held', async () => {
  const { ids } = await memoryOf(HOMES);
  expect(ids('Where do I live?')).toEqual(['porto']);
  expect(ids('Where did I live in March 2024?')).toEqual(['oslo', 'porto']);
  expect(ids('Where did I live in July 2024?')).toEqual(['porto']);
  expect(ids('What was true in March 2024?')).toEqual(['oslo']);
  expect(ids('What was true?', { asOf: '2024-03-31' })).toEqual(['oslo']);
  expect(ids('Where did I live in March 2024?', { asOf: '2024-07-01' })).toEqual(['porto']);
});

test('a search for files lists retired and unconfirmed facts last', async () => {
  const { hits, ids } = await memoryOf(HOMES);
  const found = hits('lives in Oslo', { everything: true });
  expect(found.map(({ fact, score }) => [fact.id, score > 0])).toEqual([
    ['porto', true],
    ['oslo', false],
    ['riga', false],
    ['guess', false],
  ]);
  expect(ids('on a', { everything: true })).toEqual(['guess']);
});

const DIARY = {
  a: fact('Ida ran a race with Tom.', 'created: 2024-02-03'),
  b: fact('Ida ran a race with Max.', 'created: 2024-09-20'),
  c: fact('Tom ran a race with Ida.', 'created: 2024-05-05'),
  d: fact('It rained in Bergen.', 'created: 2024-02-03'),
};

test.each([
  ['the date', 'Which race was in February 2024?', 'a'],
  ['who a fact is about', 'Tom: race', 'c'],
  ['a fact of the same day', 'the race near Bergen with Ida', 'a'],
  ['age, if nothing else does,', 'race', 'b'],
])('%s decides between like facts', async (_, question, id) => {
  expect((await memoryOf(DIARY)).ids(question).find((found) => found !== 'd')).toBe(id);
});

test('the parts of a score add up to it', async () => {
  const found = (await memoryOf(DIARY)).hits('Ida ran near Bergen in February 2024', { explain: true });
  expect(found[0]?.why).toHaveLength(6);
  for (const { score, why = [] } of found)
    expect(why.reduce((sum, part) => sum + part.score, 0)).toBeCloseTo(score);
});

test('hidden and retired facts change no score and no explanation', async () => {
  const others = {
    secret: fact('Ida hides a race medal in Tromsø.', 'created: 2024-02-03', 'private: coach'),
    old: fact('Ida trains in Tromsø.', 'created: 2024-02-03', 'until: 2024-03-01'),
  };
  const [plain, full] = [await memoryOf(DIARY), await memoryOf({ ...DIARY, ...others })];
  const asked = ['Ida race Tromsø', { reader: { agent: 'cook' }, explain: true }] as const;
  expect(full.ids(asked[0], { reader: { agent: 'coach' } })[0]).toBe('secret');
  expect(full.hits(...asked)).toEqual(plain.hits(...asked));
});

test('edits count at once, and leave the scores of a fresh start', async () => {
  const [edited, fresh] = [await memoryOf({ ...DIARY, a: 'A race.' }), await memoryOf(DIARY)];
  const reader = { agent: 'cook' };
  expect(edited.ids('race', { reader })).toContain('a');
  await edited.write('memory/a.md', fact('A race.', 'private: coach'));
  expect(edited.ids('race', { reader })).not.toContain('a');
  await edited.write('memory/a.md', DIARY.a);
  await edited.write('memory/a.md', fact('A race.', 'private: coach', 'confirmed: perhaps'));
  expect(edited.ids('race', { reader })).not.toContain('a');
  await edited.write('memory/a.md', DIARY.a);
  expect(edited.hits('Ida race Bergen')).toEqual(fresh.hits('Ida race Bergen'));
  // So many words make the index number its documents anew.
  await edited.write('long.md', Array.from({ length: 60_000 }, (_, number) => `w${number}`).join(' '));
  expect(edited.hits('Ida race Bergen')).toEqual(fresh.hits('Ida race Bergen'));
});

test('--as-of takes a day or a month, and names what is wrong with anything else', async () => {
  const { team } = await memoryOf({});
  for (const written of [
    '31 March 2024',
    'March 2024',
    '2024-03',
    'в марте 2024',
    '2024年3月',
    '31.03.2024 10:00',
  ])
    expect(dayAsOf(team, written)).toBe('2024-03-31');
  expect(() => dayAsOf(team, '03/04/2024')).toThrow('2024-03-04 or 2024-04-03');
  for (const written of ['soon', '', '2024-02-31', 'before March 2024'])
    expect(() => dayAsOf(team, written)).toThrow('write a day as');
});
