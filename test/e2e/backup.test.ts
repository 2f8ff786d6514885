import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newTeam, type TestDevice } from '../support/crewfold.ts';

async function teamAndRemote({ withGit = true } = {}) {
  const team = await newTeam();
  if (withGit) Object.assign(team.env, { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' });
  const remote = join(team.home, 'backup.git');
  team.git('init', '--quiet', '--bare', '--initial-branch=main', remote);
  const inRemote = (...args: string[]) => team.git('--git-dir', remote, ...args).trim();
  return { team, remote, inRemote };
}

/** Git's smart HTTP for one repository, behind a password. */
async function serveOverHttp(repository: string, password: string): Promise<string> {
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`me:${password}`)}`)
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const lists = request.method === 'GET';
    response.setHeader(
      'content-type',
      `application/x-git-receive-pack-${lists ? 'advertisement' : 'result'}`,
    );
    if (lists) response.write('001f# service=git-receive-pack\n0000');
    const args = ['receive-pack', '--stateless-rpc', ...(lists ? ['--advertise-refs'] : []), repository];
    const git = spawn('git', args, { env: { PATH: process.env.PATH } });
    request.pipe(git.stdin.on('error', () => {}));
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}/backup.git`;
}

const tipOf = (team: TestDevice) => team.git('rev-parse', 'HEAD').trim();

test('a backup pushes the latest edits, and remembers its remote outside the folder', async () => {
  const { team, remote, inRemote } = await teamAndRemote();
  expect(await team.run('backup')).toMatchObject({ code: 2 });
  expect(await team.json('backup', 'backup.git')).toEqual({
    remote,
    everySeconds: null,
    commit: tipOf(team),
  });
  team.write({ 'a.md': 'A' });
  await team.json('backup');
  expect(inRemote('show', 'main:a.md')).toBe('A');
  expect(team.git('log', '-p')).not.toContain('backup.git');
});

test('the timer pushes new commits, tells of a failure once, and goes on when the remote is back', async () => {
  const { team, remote, inRemote } = await teamAndRemote();
  await team.serve();
  await team.json('backup', remote, '--every', '1s');
  renameSync(remote, `${remote}.away`);
  team.write({ 'a.md': 'A' });
  await expect.poll(() => team.json('list', 'inbox')).toMatchObject([{ kind: 'backup-failed' }]);
  expect(await team.run('backup')).toMatchObject({ code: 1 });
  renameSync(`${remote}.away`, remote);
  await expect.poll(() => inRemote('ls-tree', '--name-only', 'main', 'a.md')).toBe('a.md');
  expect(await team.json('list', 'inbox')).toHaveLength(1);
  expect(await team.json('backup', '--off')).toMatchObject({ remote, everySeconds: null });
});

test.each([true, false])(
  'over HTTP a password stays out of the folder, and nothing is overwritten (git installed: %s)',
  async (withGit) => {
    const { team, remote, inRemote } = await teamAndRemote({ withGit });
    const address = await serveOverHttp(remote, 'right-secret');
    const refused = await team.run('backup', `http://me:wrong-secret@${address}`);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(address) });
    expect(await team.json('list', 'inbox')).toMatchObject([{ kind: 'backup-failed' }]);
    const pushed = await team.json('backup', `http://me:right-secret@${address}`);
    expect(inRemote('rev-parse', 'main')).toBe(tipOf(team));

    const foreign = inRemote('commit-tree', '-p', 'main', '-m', 'Made elsewhere', 'main^{tree}');
    inRemote('update-ref', 'refs/heads/main', foreign);
    team.write({ 'a.md': 'A' });
    expect(await team.run('backup')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('never overwrites'),
    });
    expect(inRemote('rev-parse', 'main')).toBe(foreign);
    expect(refused.stderr + JSON.stringify(pushed) + team.git('log', '-p')).not.toMatch(
      /(right|wrong)-secret/,
    );
    team.expectCleanRepository();
  },
);

test.each([[['--', '--mirror']], [['ext::true']], [['']], [['x', '--every', 'often']], [['x', '--off']]])(
  'backup %j is wrong usage',
  async (args) => {
    expect(await (await newTeam()).run('backup', ...args)).toMatchObject({ code: 2 });
  },
);
