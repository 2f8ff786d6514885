import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Fact } from '../../src/team/memory/fact.ts';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { githubToken } from '../support/secrets.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const factsOf = (team: TestDevice): Promise<Fact[]> => team.json('list', 'facts');
const places = (entries: { from: string }[]) => entries.map(({ from }) => from).sort();
const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

const LIST = `# Memory

## Preferences
- Likes green tea
  - but not after six
- The deploy token is ${githubToken()}

## People
### Vera
-\u00a0Allergic to nuts

## Build
Run the tests with:

\`\`\`sh
# not a heading

npm test
\`\`\`

| Port | Use |
|---|---|
| 80 | web |
`;

test('a CLAUDE.md becomes facts that stand alone, and none of them comes twice', async () => {
  const [team, folder] = [await newTeam(), tempFolder({ 'CLAUDE.md': utf16(LIST) })];
  const load = (...flags: string[]) => team.json('memory', 'import', join(folder, 'CLAUDE.md'), ...flags);
  const planned = await load('--dry-run');
  team.expectCleanRepository();
  const result = await load();
  expect({ ...result, commit: null }).toEqual(planned);
  expect(places(result.skipped)).toEqual(['CLAUDE.md:6']);
  expect(JSON.stringify([result, filesIn(team.root)])).not.toContain(githubToken());
  expect((await factsOf(team)).map(({ group, text }) => [group, text])).toEqual([
    ['notes', 'Build:\n\n| Port | Use |\n|---|---|\n| 80 | web |'],
    ['notes', 'Build: Run the tests with:\n\n```sh\n# not a heading\n\nnpm test\n```'],
    ['people', 'Vera: Allergic to nuts'],
    ['preferences', 'Likes green tea\n- but not after six'],
  ]);

  const [tea, vera] = result.added;
  team.write({ [tea.path]: team.read(tea.path)?.replace('green', 'black') ?? '' });
  renameSync(team.path(vera.path), team.path('memory/vera.md'));
  await team.json('set', 'memory/vera.md', 'until=2020-01-01');
  writeFiles(folder, { 'CLAUDE.md': `${LIST}\n## Places\n- Lives in Riga\n` });
  const again = await load();
  expect(again.added).toEqual([{ from: 'CLAUDE.md:26', path: 'memory/places/lives-in-riga.md' }]);
  await team.json('undo', again.commit);
  expect(await factsOf(team)).toHaveLength(4);
});

test('an Obsidian folder keeps its fields and links, and what is left out is reported', async () => {
  const section = (name: string) => `## ${name}\n\n${`${name} is long. `.repeat(100)}\n\n`;
  const vault = tempFolder({
    '.obsidian/templates.json': '{"folder": "Forms"}',
    '.trash/Old.md': 'Gone.',
    'Forms/Day.md': '{{date}}',
    'photo.png': new Uint8Array([0, 1]),
    'People/Вера.md':
      '\ufeff---\r\ntags: "#friend, cook"\r\naliases: [Vee]\r\nmood: calm: mostly\r\nagent: 007\r\n---\r\nCooks.\r\n',
    'Log/2025-03-14.md': 'Met [[Вера|her]] about [the trip](../Trip%20plan.md), [[idea]] and [[README]].\n',
    'Trip plan.md': section('Trains') + section('Hotels'),
    'Idea.md': 'Upper.',
    'idea.md': 'Lower.',
    'README.md': 'Mine.',
    'Saved.md': '<!-- crewfold: {"path":"memory/a.md","private":"cook"} -->\n> Sings.\n',
    'Diary.md': '---\nprivate: true\n---\nOnly mine.',
  });
  symlinkSync(join(tempFolder({ 'Away.md': 'Elsewhere.' }), 'Away.md'), join(vault, 'Away.md'));
  const team = await newTeam();
  const result = await team.json('memory', 'import', vault);
  expect(places(result.skipped)).toEqual([
    '.obsidian',
    '.trash',
    'Away.md',
    'Forms',
    'Saved.md',
    'photo.png',
  ]);
  expect(await factsOf(team)).toMatchObject([
    { id: 'notes/Diary', private: 'user' },
    { id: 'notes/Idea', text: 'Upper.' },
    { id: 'notes/README' },
    { id: 'notes/Trip plan', title: 'Trip plan › Trains' },
    { id: 'notes/Trip plan-hotels', title: 'Trip plan › Hotels' },
    { id: 'notes/idea-2', text: 'Lower.' },
    {
      id: 'people/Вера',
      tags: ['friend', 'cook'],
      about: ['Vee'],
      mood: 'calm: mostly',
      original: { agent: '007' },
    },
    { id: 'timeline/Log/2025-03-14', created: '2025-03-14' },
  ]);
  const { links } = await team.json('links', 'memory/timeline/Log/2025-03-14.md');
  expect(links.map(({ path }: Fact) => path)).toEqual(
    ['people/Вера', 'notes/Trip plan', 'notes/idea-2', 'notes/README'].map((id) => `memory/${id}.md`),
  );

  expect((await team.json('memory', 'import', team.path('memory'))).added).toEqual([]);
  writeFiles(vault, { 'Idea.md': 'Upper.\n\nAnd more.' });
  renameSync(join(vault, 'Trip plan.md'), join(vault, 'Log/Trip plan.md'));
  const { added } = await team.json('memory', 'import', vault);
  expect(added).toHaveLength(1);
  expect(team.read(added[0].path)).toMatch(/---\nAnd more.\n$/);
});

test("Claude Code's index brings its files, and a bot's folder stays private, on a replica too", async () => {
  const folder = tempFolder({
    'memory/MEMORY.md': '- [Role](role.md) — who they are\n- [Out](../out.md)\n',
    'memory/role.md': '---\nname: role\ndescription: Their job\nmetadata:\n  type: user\n---\nIs a vet.\n',
    'out.md': 'Outside.',
    'researcher/AGENTS.md': '- The party is in [its plan](matters/2025-03-10-party/plan.md)\n',
    'researcher/matters/2025-03-10-party/plan.md': 'Book a hall.\n',
    'researcher/.git/notes.md': 'No.',
  });
  const host = await newTeam();
  await host.serve();
  const team = await host.joinedBy();
  const index = await team.json('memory', 'import', join(folder, 'memory/MEMORY.md'));
  expect(places(index.skipped)).toEqual(['../out.md', 'MEMORY.md:1']);
  await team.json('memory', 'import', join(folder, 'researcher'));
  await team.serve();
  await expect
    .poll(() => factsOf(host))
    .toMatchObject([
      { text: '[Out](../out.md)' },
      {
        private: 'researcher',
        text: expect.stringContaining('(../projects/matters/2025-03-10-party/plan.md)'),
      },
      { private: 'researcher', text: 'Book a hall.', created: '2025-03-10' },
      { id: 'you/role', title: 'Their job', text: 'Is a vet.' },
    ]);
});
