import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { processesIn } from '../brains/harness.ts';
import { newTeam } from '../support/crewfold.ts';

test('doctor says what is missing and wrong, and calls no model', async () => {
  const team = await newTeam();
  expect(await team.run('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/codex +not installed.*npm install -g @openai\/codex.*brain add/s),
  });

  const server = await team.addBrain(() => ({ text: 'Hi' }));
  await team.json('brain', 'add', 'odd', '--kind', 'acp', '--command', `/bin/sh -c 'echo "no  luck" >&2'`);
  expect(await team.json('brain', 'list')).toMatchObject([
    { name: 'odd', command: ['/bin/sh', '-c', 'echo "no  luck" >&2'] },
    { name: 'test' },
  ]);
  const { brains, ...rest } = await team.json('doctor');
  expect(rest).toEqual({
    ok: true,
    node: process.versions.node,
    away: [],
    sandbox: expect.stringContaining('sandbox'),
    git: null,
    files: { errors: 0, warnings: 0 },
  });
  expect(brains[0]).toMatchObject({
    installed: true,
    signedIn: null,
    problem: expect.stringContaining('no luck'),
  });
  expect(brains.at(-1)).toMatchObject({ name: 'test', ready: true });
  expect(server.requests).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'a hub that is killed takes its CLI and its private files along',
  async () => {
    const team = await newTeam();
    await team.json(
      'brain',
      'add',
      'slow',
      '--kind',
      'pi',
      '--command',
      "/bin/sh -c '/bin/sleep 600 & /bin/sleep 600'",
    );
    const { child } = team.start('say', 'assistant', 'Hello');
    const turnFiles = () =>
      readdirSync(team.home, { recursive: true }).filter((path) => /brains\/turn-/.test(String(path)));
    await expect.poll(() => processesIn(`${team.home}/`).length).toBeGreaterThanOrEqual(2);
    expect(turnFiles()).not.toEqual([]);
    child.kill('SIGKILL');
    await expect.poll(() => processesIn(team.home)).toEqual([]);
    await expect.poll(turnFiles).toEqual([]);
  },
);
