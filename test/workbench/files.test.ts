import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaced } from '../../src/workbench/files/replace.ts';
import { tempFolder } from '../support/temp.ts';
import { newBench, PRIVATE } from './bench.ts';

test('files are written, listed, found, searched and read in parts', async () => {
  const out = join(tempFolder(), 'out');
  const { use } = await newBench(
    {
      ...{ '.gitignore': 'dist/\r\n*.log\r\n', 'dist/a.ts': 'basil', 'node_modules/b/b.ts': 'basil' },
      ...{
        'src/.gitignore': '!kept.log',
        'src/kept.log': 'basil',
        'src/run.log': 'basil',
        'p.png': 'basil\0',
      },
    },
    { outputs: [out] },
  );
  await use('write', { path: 'src/deep/a.ts', content: 'one\r\nBasil (2)\r\nthree\r\n' });
  await use('write', { path: join(out, 'report.md'), content: 'Done' });
  expect(readFileSync(join(out, 'report.md'), 'utf8')).toBe('Done');
  expect(await use('ls', { path: 'src' })).toBe('.gitignore\ndeep/\nkept.log\nrun.log');
  expect(await use('find', { pattern: '*.ts' })).toBe('src/deep/a.ts');
  expect(await use('find', { pattern: './src/**/*.ts' })).toBe('src/deep/a.ts');
  expect(await use('find', { pattern: '*.ts', path: 'dist' })).toBe('dist/a.ts');
  expect(await use('grep', { pattern: 'basil', path: 'src' })).toBe('src/kept.log:1:basil');
  expect(await use('grep', { pattern: 'basil (', literal: true, ignoreCase: true, context: 1 })).toBe(
    'src/deep/a.ts-1-one\nsrc/deep/a.ts:2:Basil (2)\nsrc/deep/a.ts-3-three',
  );
  expect(await use('grep', { pattern: '(' })).toMatch(/Invalid regular expression.*literal/);
  expect(await use('read', { path: 'src/deep/a.ts', offset: 2, limit: 1 })).toBe(
    'Basil (2)\n[The file goes on. Read it with offset 3.]',
  );
  expect(await use('read', { path: 'src/deep/a.ts', offset: 9 })).toMatch(/only 3 lines/);
});

test('no path leads a file tool out of the folder', async () => {
  const { use, home, folder } = await newBench({ '../project-two/a': PRIVATE });
  symlinkSync(home, join(folder, 'up'));
  symlinkSync('../diary.md', join(folder, 'diary'));
  symlinkSync('../new.md', join(folder, 'dangling'));
  const before = readdirSync(home);
  const paths = ['../diary.md', join(home, 'diary.md'), '~/diary.md', 'up/diary.md', 'up/new/file', 'diary'];
  const rest = { content: 'x', pattern: 'zebra', old_string: 'zebra', new_string: 'x' };
  for (const path of [...paths, 'dangling', '../project-two/a', '..'])
    for (const name of ['read', 'ls', 'find', 'grep', 'write', 'edit'])
      expect(await use(name, { path, ...rest })).toMatch(/^Error: .* is outside/);
  expect(await use('grep', { pattern: 'zebra' })).toBe('Nothing matches.');
  expect(await use('find', { pattern: '../*' })).toBe('No file matches.');
  expect([readdirSync(home), readFileSync(join(home, 'diary.md'), 'utf8')]).toEqual([before, PRIVATE]);
});

test('a write keeps modes and links, and does not reach a hard link elsewhere', async () => {
  const { use, home, folder } = await newBench({ 'run.sh': 'a', 'locked.txt': 'a' });
  chmodSync(join(folder, 'run.sh'), 0o750);
  chmodSync(join(folder, 'locked.txt'), 0o444);
  symlinkSync('run.sh', join(folder, 'alias'));
  linkSync(join(home, 'diary.md'), join(folder, 'twin'));
  for (const path of ['alias', 'twin']) await use('read', { path });
  for (const path of ['alias', 'twin']) await use('write', { path, content: 'b' });
  expect(await use('write', { path: 'locked.txt', content: 'b' })).toMatch(/read-only/);
  expect([
    readFileSync(join(folder, 'run.sh'), 'utf8'),
    lstatSync(join(folder, 'run.sh')).mode & 0o777,
  ]).toEqual(['b', 0o750]);
  expect(readFileSync(join(home, 'diary.md'), 'utf8')).toBe(PRIVATE);
  expect(await use('ls')).toBe('alias@\nlocked.txt\nrun.sh\ntwin');
});

test('FIFOs, loops, binary, huge and foreign files get a clear answer', async () => {
  const files = {
    'a.png': Uint8Array.of(137, 0, 1),
    old: Uint8Array.of(99, 233),
    huge: 'x'.repeat(9000),
    'd/a': '',
  };
  const { use, folder } = await newBench(files);
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  symlinkSync('loop', join(folder, 'loop'));
  truncateSync(join(folder, 'huge'), 9 * 1024 * 1024);
  const edit = (path: string) => use('edit', { path, old_string: 'c', new_string: 'd' });
  expect(await use('read', { path: 'pipe' })).toMatch(/not an ordinary file/);
  expect(await use('write', { path: 'pipe', content: '' })).toMatch(/not an ordinary file/);
  expect(await use('read', { path: 'loop' })).toMatch(/link that cannot be followed/);
  expect(await use('read', { path: 'a.png' })).toMatch(/binary/);
  expect(await use('read', { path: 'gone' })).toBe('Error: gone does not exist.');
  for (const path of ['d', '.']) expect(await use('write', { path, content: '' })).toMatch(/is a folder/);
  expect(await use('write', { path: 'old/a', content: '' })).toMatch(/below a file/);
  expect(await use('read', { path: 'huge' })).toBe(`${'x'.repeat(2000)} [line cut]`);
  expect([await edit('huge'), await edit('old')].join()).toMatch(/larger than 8 MiB.*not UTF-8/);
  expect(await use('grep', { pattern: '^c' })).toBe('old:1:c\uFFFD');
});

test('a pattern that would never finish is stopped', async () => {
  const { use } = await newBench({ a: `${'a'.repeat(60)}!` });
  expect(await use('grep', { pattern: '^(a+)+$' })).toMatch(/takes too long/);
});

test('an edit keeps the byte order mark and the line ends, and must be unambiguous', async () => {
  const { use, folder } = await newBench({ a: '\uFEFFone\r\ntwo\r\none\r\n' });
  const edit = (old_string: string, new_string: string, replace_all = false) =>
    use('edit', { path: 'a', old_string, new_string, replace_all });
  expect([await edit('one', 'x'), await edit('four', 'x')].join()).toMatch(/2 times.*is not in a/);
  await edit('one\ntwo', 'one\n$&\ntwo');
  await edit('one', '1', true);
  expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('\uFEFF1\r\n$&\r\ntwo\r\n1\r\n');
});

test.each([
  ['a\nb\r\nc', 'b', 'x\ny', 'a\nx\r\ny\r\nc'],
  ['a\nb\r\nc', 'a', 'x\r\ny', 'x\ny\nb\r\nc'],
  ['a\r\nb', 'b', 'x\ny', 'a\r\nx\r\ny'],
  ['a\r\nb\r\n', '\nb\n', '\n', 'a\r\n'],
  ['a', 'a', 'x\ny', 'x\ny'],
])('in %j, %j replaced by %j gives %j', (text, old, by, result) => {
  expect(replaced(text, old, by)).toEqual({ result, count: 1 });
});

test.runIf(process.platform === 'linux')(
  'a folder that is being swapped for a link leads nowhere',
  async () => {
    const { use, home, folder } = await newBench({ 'real/diary.md': 'mine' });
    symlinkSync(home, join(folder, 'link'));
    const swap = `const { swapSync } = require('fs-native-extensions'); console.log();
    for (;;) swapSync(process.argv[1] + '/real', process.argv[1] + '/link');`;
    const swapper = spawn(process.execPath, ['-e', swap, folder]);
    const seen = new Set<string>();
    try {
      await once(swapper.stdout, 'data');
      for (let round = 0; round < 300 || seen.size < 2; round++) {
        seen.add(await use('read', { path: 'real/diary.md' }));
        await use('write', { path: 'real/diary.md', content: 'mine' });
      }
    } finally {
      swapper.kill('SIGKILL');
      await once(swapper, 'exit');
    }
    expect(seen).not.toContain(PRIVATE);
    expect(readFileSync(join(home, 'diary.md'), 'utf8')).toBe(PRIVATE);
  },
);

test('a write replaces only what the model has seen, so a hand edit survives', async () => {
  const { use, folder } = await newBench({ a: 'one\n' });
  const write = () => use('write', { path: 'a', content: 'new\n' });
  expect(await write()).toMatch(/have not read it/);
  await use('read', { path: 'a' });
  appendFileSync(join(folder, 'a'), 'by hand\n');
  expect(await write()).toMatch(/changed since you read it/);
  await use('edit', { path: 'a', old_string: 'one', new_string: 'two' });
  expect(await write()).toMatch(/changed since you read it/);
  expect(await use('read', { path: 'a' })).toMatch(/two.*by hand/s);
  expect([await write(), await write()]).toEqual(Array(2).fill('Wrote 4 bytes to a.'));
});

test('a file is not overwritten with the placeholder that was shown for its secret', async () => {
  const { use, folder } = await newBench({ '.env': 'KEY=value\n' });
  const content = 'KEY={{secret:key}}\nPORT=1\n';
  expect(await use('write', { path: '.env', content })).toMatch(/would be lost/);
  expect(await use('edit', { path: '.env', old_string: 'KEY={{secret:key}}', new_string: '' })).toMatch(
    /Leave it out/,
  );
  expect(await use('bash', { command: `echo '${content}' > .env` })).toMatch(/Leave it out/);
  expect(readFileSync(join(folder, '.env'), 'utf8')).toBe('KEY=value\n');
  expect(await use('write', { path: 'example', content })).toMatch(/^Wrote.*not the secret's value/);
});
