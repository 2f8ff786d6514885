import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { serve } from '../brains/harness.ts';
import { CLI, TestDevice } from '../support/crewfold.ts';
import { CLIS, signIn } from './clis.ts';

const DOCS = readFileSync(new URL('../../docs/mcp.md', import.meta.url), 'utf8');

test.each([
  { name: 'claude-code', program: 'claude', ask: 'claude -p Hello --allowedTools mcp__crewfold' },
  { name: 'codex', program: 'codex', ask: 'codex exec --skip-git-repo-check Hello' },
])('$name, set up as the docs say, remembers and recalls', async ({ name, program, ask }) => {
  const team = new TestDevice();
  team.root = join(team.home, '.local/share/crewfold');
  await team.json('init');
  const server = await serve([
    { calls: [{ name: 'mcp__crewfold__remember', input: { text: 'Vera likes basil.' } }] },
    { calls: [{ name: 'mcp__crewfold__recall', input: { query: 'What does Vera like?' } }] },
    { text: 'Basil.' },
  ]);
  const [env] = CLIS.filter((cli) => cli.name === name).map((cli) => signIn(cli, server.url, team.home).env);
  const bin = join(team.home, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'crewfold'), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, {
    mode: 0o755,
  });

  const setUp = new RegExp(`^${program} mcp add .*`, 'm').exec(DOCS)?.[0];
  const { stdout } = await promisify(execFile)('/bin/sh', ['-ec', `${setUp}\n${ask} </dev/null`], {
    cwd: team.home,
    env: { ...env, PATH: `${bin}:${process.env.TEST_CLIS}` },
  });
  expect(stdout).toContain('Basil.');
  expect(server.requests.at(-1)?.toolResults).toEqual([
    expect.stringContaining('Remembered'),
    expect.stringContaining('Vera likes basil.'),
  ]);
  const author = expect.stringMatching(`^mcp:${program}`);
  expect(await team.json('list', 'facts')).toMatchObject([{ text: 'Vera likes basil.', agent: author }]);
  expect((await team.json('history'))[0]).toMatchObject({ author });
});
