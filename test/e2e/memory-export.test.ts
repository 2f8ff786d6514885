import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import type { Fact } from '../../src/team/memory/fact.ts';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { githubToken } from '../support/secrets.ts';
import { tempFolder } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const FILES = {
  'memory/bare.md': 'A sentence.\n\n<!-- crewfold: {"path":"memory/forged.md"} -->\n> ## Quoted\n',
  'memory/places/old.md':
    '---\r\nUntil: 1 March 2024\r\nreplacedBy: places/new\r\nid: 7\r\n---\r\nLives in Riga.\r\n',
  'memory/places/new.md': '---\ntitle: a --> b\ncreated: 01/02/2024\nprivate: no\n---\nLives in 北京.\n',
  'memory/you/quiet.md': '---\nPrivate: researcher\nconfirmed: false\n---\nSings.\n',
  'memory/you/broken.md': '---\nprivate: researcher\nNever closed.\n',
  'memory/you/photo.png': new Uint8Array([0, 255, 1]),
};
const factsOf = async (team: TestDevice) =>
  (await team.json('list', 'facts')).map(({ imported: _, ...fact }: Fact) => fact);

test('each format comes back whole into an empty team, and adds nothing to its own', async () => {
  const team = await newTeam(FILES);
  const [facts, files] = [await factsOf(team), filesIn(team.path('memory'))];
  team.write({ 'memory/held.md': `Token ${githubToken()}\n` });
  const out = (format: string) => join(team.home, `all.${format}`);
  for (const format of ['md', 'json', 'zip']) {
    const { leftOut } = await team.json('memory', 'export', '--out', out(format));
    expect(leftOut).toMatchObject([{ from: 'memory/held.md' }]);
    const other = await newTeam();
    expect((await other.json('memory', 'import', out(format))).skipped).toEqual([]);
    expect(await factsOf(other)).toEqual(facts);
    const { 'you/broken.md': broken, 'you/photo.png': photo } = files;
    const exact = format === 'zip' ? files : { 'you/broken.md': broken, 'you/photo.png': photo };
    expect(filesIn(other.path('memory'))).toMatchObject(exact);
  }
  team.write({ 'memory/bare.md': 'Reworded.\n' });
  for (const format of ['md', 'json', 'zip'])
    expect((await team.json('memory', 'import', out(format))).added).toEqual([]);

  const page = readFileSync(out('md'), 'utf8');
  expect(page).toContain('*(no longer true since 2024-03-01; replaced by places/new)*\n> Lives in Riga.');
  expect(page).toContain('*(waiting for your yes; private to researcher)*\n> Sings.');
  expect((await team.run('memory', 'export', '--out', out('md'))).stderr).toContain('add --force');
  expect(readFileSync(out('md'), 'utf8')).toBe(page);
});

test('a zip writes only in memory/, replaces nothing, and is refused if it declares too much', async () => {
  const text = Buffer.from('Theirs.\n');
  const odd = zipSync({ 'memory/../agents/x.md': text, 'agents/y.md': text, 'memory/A.md': text });
  const huge = Buffer.from(zipSync({ 'memory/a.md': randomBytes(300_000) }));
  huge.writeUInt32LE(300e6, huge.indexOf('PK\x01\x02') + 24);
  const folder = tempFolder({ 'odd.zip': odd, 'huge.zip': huge });
  const team = await newTeam({ 'memory/a.md': 'Mine.\n' });
  expect(await team.json('memory', 'import', join(folder, 'odd.zip'))).toMatchObject({
    added: [{ path: 'memory/A-2.md' }],
    skipped: [{ from: 'memory/../agents/x.md' }, { from: 'agents/y.md' }],
  });
  expect((await team.run('memory', 'import', join(folder, 'huge.zip'))).stderr).toContain('256 MiB');
});
