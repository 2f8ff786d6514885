import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { agentOf, botFiles } from '../support/dialogs.ts';
import { type Call, puppet, refusalOf } from '../support/roster.ts';

const FACT = 'memory/you/quokka-phobia.md';
const FILES = {
  ...botFiles('doctor'),
  [FACT]: '---\nprivate: Doctor\n---\nAfraid of the quokka.\n',
  'memory/you/broken-quokka.md': '---\nprivate: [doctor\n---\nBitten by a quokka.\n',
  'memory/you/zoo.md': 'Likes the zoo.\n',
  'bots/doctor/plan.md': 'Talk about the quokka at the zoo.\n',
  'inbox/2027-01-01-overlap-a.md': `---\nkind: overlap\nfile: ${FACT}\nauthor: user\n---\n+Very afraid of the quokka at the zoo.\n`,
};

const LOOKING: Call[] = [
  ['search', { query: 'afraid bitten zoo' }],
  ...['memory/you', 'inbox', 'bots/doctor'].map((path): Call => ['list_files', { path }]),
];

test('no file tool shows a private fact, or what its agent has made of it, to another agent', async () => {
  const team = await newTeam(FILES);
  const { has } = await puppet(team);
  expect((await has('doctor', ['read_file', { path: FACT }])).reply).toContain('Afraid of the quokka.');
  const transcript = `conversations/doctor/${new Date().toISOString().slice(0, 10)}.md`;
  expect(team.read(transcript)).toContain('quokka');

  const { reply } = await has('assistant', ...LOOKING);
  expect(reply).toContain('Likes the zoo.');
  expect(reply).not.toMatch(/quokka|overlap|plan\.md/);
  const paths = [
    ...Object.keys(FILES)
      .slice(2)
      .filter((path) => !path.endsWith('zoo.md')),
    transcript,
  ];
  const read = await has('assistant', ...paths.map((path): Call => ['read_file', { path }]));
  expect(read.reply.split('\n')).toEqual(paths.map((path) => `Error: There is no file ${path}.`));

  await team.json('set', FACT, '--unset', 'private');
  expect((await has('assistant', ['read_file', { path: transcript }])).reply).toContain('quokka');
});

test("a watch on the memory tells nothing of another's private fact", async () => {
  const team = await newTeam({
    ...botFiles('doctor'),
    'watches/all.md': '---\nagent: assistant\nfiles: memory\n---\nLook.\n',
  });
  const { model } = await puppet(team);
  team.write({ [FACT]: FILES[FACT], 'memory/you/zoo.md': 'Likes the zoo.\n' });
  await team.json('watch', 'check', 'all');
  expect(model.requests.map(agentOf)).toEqual(['assistant']);
  expect(JSON.stringify(model.requests[0]?.body)).toContain('zoo.md');
  expect(JSON.stringify(model.requests[0]?.body)).not.toContain('quokka');
});

test('undoing a fact keeps a later line private, and refuses where only its fields would be left', async () => {
  const team = await newTeam(botFiles('doctor'));
  const { path, commit } = await team.json('remember', 'Has diabetes.', '--private', 'doctor');
  team.write({ [path]: `${team.read(path)}\nTakes insulin.\n` });
  await team.json('undo', commit);
  expect(await team.json('list', 'facts')).toMatchObject([{ private: 'doctor', text: 'Takes insulin.' }]);

  const pixel = await team.json('remember', 'Has a Pixel.');
  await team.json('remember', 'Has an iPhone.', '--replaces', pixel.id);
  expect((await refusalOf(team, 'undo', pixel.commit)).code).toBe('undo-overlap');
  expect((await refusalOf(team, 'remember', 'Has a Nokia.', '--replaces', pixel.id)).code).toBe(
    'already-replaced',
  );
});

test('copies of a private fact stay hidden: an export, a backup, the losing side of a merge, a slipped field', async () => {
  const team = await newTeam(FILES);
  expect((await refusalOf(team, 'memory', 'export', '--out', team.path('all.json'))).code).toBe(
    'out-in-data',
  );
  const exported = async (format: string) => (await team.run('memory', 'export', '--format', format)).stdout;
  team.write({
    'all.json': await exported('json'),
    'memory/all.md': await exported('md'),
    [`${FACT}.txt`]: FILES[FACT],
    'memory/slip.md': '---\ntitle: Pets\n  private: doctor\n---\nAfraid of a quokka too.\n',
    'inbox/lost.md': '---\nkind: two-versions\nfile: memory/you/zoo.md\n---\n+Afraid of the quokka.\n',
  });
  const { has } = await puppet(team);
  const { reply } = await has('assistant', ['search', { query: 'afraid' }], ['recall', { query: 'afraid' }]);
  expect(reply).toContain('Nothing matches.');
  expect(reply).not.toContain('quokka');
});
