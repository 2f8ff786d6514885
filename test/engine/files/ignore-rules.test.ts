import { expect, test } from 'vitest';
import { IgnoreRules } from '../../../src/engine/files/ignore-rules.ts';

test.each([
  ...[
    'a.md~',
    'notes/.a.md.swp',
    '4913',
    '.#a.md',
    '#a.md#',
    'a.md.tmp.4021.1736',
    '.DS_Store',
    'x/Thumbs.db',
  ],
  ...[
    '.env',
    'skills/a/.env.local',
    'prod.env',
    'server.PEM',
    'id_ed25519',
    '.ssh/config',
    'a/node_modules/b.js',
  ],
])('%s is ignored', (path) => {
  expect(new IgnoreRules().ignores(path)).toBe(true);
});

test.each([
  'environment.md',
  'keys.md',
  'id_rsa.pub',
  '.gitignore',
  '#tag.md',
  'a.tmp.md',
  '.obsidian/app.json',
])('%s is not ignored', (path) => {
  expect(new IgnoreRules().ignores(path)).toBe(false);
});

test('the nearest .gitignore decides, and nothing comes back from an ignored folder', () => {
  const rules = new IgnoreRules();
  rules.setGitignore('', '*.log\r\nbuild/\r\n!.env\r\n');
  rules.setGitignore('keep', '!*.log\n');
  rules.setGitignore('build', '!*\n');
  const paths = ['a.log', 'keep/a.log', 'build/a.md', 'build', '.env'];
  expect(paths.filter((path) => rules.ignores(path))).toEqual(['a.log', 'build/a.md', '.env']);
});
