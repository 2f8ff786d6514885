import { chmodSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { idsIn, refusalOf } from '../support/roster.ts';
import { tempFolder } from '../support/temp.ts';

const AGENTS = {
  'loose.md':
    '\ufeff---\r\nname: loose\r\ndescription: Use it when: asked\r\ntools: Read, Bash\r\n---\r\nA\r\n',
  'team/loose.md': 'Another of that name.\n',
  'team/deep/Loud.MD': '---\ncolor: red\n---\nB\n',
  'researcher.md': 'Mine.\n',
  'user.md': 'Plays a user.\n',
};
const SKILL = {
  'SKILL.md': '---\nname: pdf\n---\nRun it.\n',
  'scripts/run.sh': '#!/bin/sh\n',
  'logo.bin': new Uint8Array([0, 255, 1]),
  'example/SKILL.md': 'Part of pdf.\n',
  '.gitignore': '*.log\n',
};
const below = <T>(folder: string, files: Record<string, T>) =>
  Object.fromEntries(Object.entries(files).map(([path, data]) => [`${folder}/${path}`, data]));

test('a messy .claude folder is imported byte for byte, once, and one undo reverses it', async () => {
  const files = {
    ...below('.claude/agents', { ...AGENTS, 'README.md': '# My agents\n' }),
    ...below('.claude/skills/office/pdf', { ...SKILL, '.env': 'A=1', 'out.log': '', 'big.zip': '' }),
    '.env': 'B=2',
    'shared/tea/skill.md': 'Three minutes.\n',
  };
  const project = tempFolder(files);
  const at = (path: string) => join(project, '.claude', path);
  chmodSync(at('skills/office/pdf/scripts/run.sh'), 0o755);
  truncateSync(at('skills/office/pdf/big.zip'), 40e6);
  symlinkSync('../../shared/tea', at('skills/tea'));
  symlinkSync('../../../../.env', at('skills/office/pdf/notes.txt'));
  symlinkSync('..', at('skills/office/up'));
  symlinkSync('nowhere', at('agents/broken.md'));
  symlinkSync(tempFolder({ 'SKILL.md': 'Elsewhere.\n' }), at('skills/away'));

  const team = await newTeam();
  const researcher = team.read('agents/researcher.md');
  const planned = await team.json('import', project, '--dry-run');
  team.expectCleanRepository();
  const result = await team.json('import', project);
  expect({ ...result, commit: null }).toEqual(planned);
  expect(await idsIn(team, 'agents')).toEqual([
    'Loud',
    'assistant',
    'loose',
    'loose-2',
    'researcher',
    'researcher-2',
    'user-2',
  ]);
  expect(await idsIn(team, 'skills')).toEqual(['pdf', 'tea']);
  expect(
    Object.fromEntries(
      result.skipped.map(({ from, reason }: { from: string; reason: string }) => [
        from.split('/').at(-1),
        reason,
      ]),
    ),
  ).toEqual({
    'README.md': expect.stringMatching(/no agent/),
    'broken.md': expect.stringMatching(/nowhere/),
    away: expect.stringMatching(/leads out/),
    up: expect.stringMatching(/lies in/),
    'big.zip': expect.stringMatching(/32 MiB/),
    ...Object.fromEntries(
      ['.env', 'out.log', 'notes.txt'].map((name) => [name, expect.stringMatching(/ignored/)]),
    ),
  });
  expect(team.read('agents/loose.md')).toBe(AGENTS['loose.md']);
  expect(team.read('agents/researcher.md')).toBe(researcher);
  for (const [path, data] of Object.entries(SKILL))
    expect(readFileSync(team.path(`skills/pdf/${path}`))).toEqual(Buffer.from(data));
  expect(statSync(team.path('skills/pdf/scripts/run.sh')).mode & 0o100).not.toBe(0);
  for (const [path, text] of Object.entries(AGENTS))
    expect(readFileSync(at(`agents/${path}`), 'utf8')).toBe(text);
  expect((await team.run('check')).code).toBe(0);

  const again = await team.json('import', project);
  expect(new Set([...again.agents, ...again.skills].map(({ status }) => status))).toEqual(new Set(['same']));
  expect(again.commit).toBeNull();
  await team.json('undo', result.commit);
  expect(team.git('diff', '--stat', `${result.commit}~1`)).toBe('');
  team.expectCleanRepository();
});

test('an imported agent inherits no seat, and a folder with nothing to import says so', async () => {
  const team = await newTeam({ 'bots/cook/AGENTS.md': 'Left over.\n' });
  const source = tempFolder({
    'agents/cook.md': 'Cooks.\n',
    'agents/bad.md': '---\ninitiative: 9\n---\nA\n',
  });
  expect((await team.json('import', source)).agents).toMatchObject([
    { id: 'bad', error: expect.stringContaining('agents/bad.md:2') },
    { id: 'cook-2', status: 'renamed' },
  ]);
  expect(await refusalOf(team, 'import', tempFolder())).toMatchObject({ code: 'nothing-to-import' });
  expect(await refusalOf(team, 'import', 'missing')).toMatchObject({ code: 'no-folder' });
});
