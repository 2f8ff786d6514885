import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { writeFiles } from '../support/temp.ts';
import { SANDBOXES } from '../workbench/bench.ts';

test.runIf(SANDBOXES.length > 0)(
  'a task commits by itself, and pushes only after `crewfold approve`',
  async () => {
    const team = await newTeam();
    const [folder, remote] = [join(team.home, 'site'), join(team.home, 'remote.git')];
    const git = (...args: string[]) =>
      execFileSync('git', args, { env: { PATH: process.env.PATH } }).toString();
    writeFiles(folder, { 'index.html': 'Hello' });
    git('init', '-qb', 'main', folder);
    git('init', '-q', '--bare', remote);
    const push = `git push -q ${remote} main`;
    const inputs = [
      { command: `git add . && git commit -qm Publish && ${push}` },
      { command: push, needs: 'outside', reason: 'To publish the site.' },
    ];
    await team.addBrain(({ index }) =>
      inputs[index] ? { calls: [{ name: 'bash', input: inputs[index] }] } : { text: 'Pushed.' },
    );

    const { output, ended } = team.start('task', 'run', folder, 'Publish it');
    await expect.poll(() => output.stderr).toMatch(/git push.*To publish the site.*crewfold approve \w+/);
    expect(git('-C', remote, 'branch')).toBe('');
    await team.json('approve', /crewfold approve (\w+)/.exec(output.stderr)?.[1] ?? '');
    expect((await ended).code).toBe(0);
    expect(git('-C', remote, 'log', '--format=%s', 'main')).toBe('Publish\n');
  },
);
