import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { agentOf, botFiles } from '../support/dialogs.ts';
import { type Call, puppet } from '../support/roster.ts';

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
