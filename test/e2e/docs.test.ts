import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { TestDevice } from '../support/crewfold.ts';
import { startModelServer } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

const examplesIn = (page: string) =>
  [...readFileSync(join(CHECKOUT, page), 'utf8').matchAll(/^```\w+\n(.*?)^```/gms)].map(
    ([, code = '']) => code,
  );

test.runIf(process.platform === 'linux')("the README's first screen works as written", async () => {
  const calls = [{ name: 'remember', input: { text: 'Tea without milk.' } }];
  const model = await startModelServer(({ toolResults }) =>
    toolResults.length > 0 ? { text: 'Noted.' } : { calls },
  );
  onTestFinished(() => model.close());
  const team = new TestDevice();
  team.root = join(team.home, '.local/share/crewfold');
  await team.serve();

  // The last command is to take the shell's place, so that it can be stopped.
  const script = String(examplesIn('README.md')[1])
    .replace('http://localhost:11434', model.url)
    .replace(/^crewfold serve/m, 'exec node dist/cli.js serve');
  const shell = spawn('sh', ['-ec', script], { cwd: CHECKOUT, env: { ...team.env, PATH: process.env.PATH } });
  const ended = once(shell, 'close');
  onTestFinished(async () => void (shell.kill() && (await ended)));
  let output = '';
  for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (text) => (output += text));
  await expect.poll(() => shell.exitCode !== null || output.includes('ready ')).toBe(true);

  expect(output).toMatch(/Noted\..*\+Tea without milk\..*removed memory.*ready /s);
  expect(model.requests[0]?.system).toContain('under thirty words');
  expect(filesIn(join(team.home, 'crewfold-second'))).toEqual(filesIn(team.root));
});

test("the library's examples run against the built package", () => {
  const [open = '', change = ''] = examplesIn('docs/library.md');
  const project = tempFolder({
    'kitchen/recipes/soup.md': '---\nminutes: 40\n---\nOne leek.\n',
    'main.mjs': open.replace('await folder.close();', `${change}\n$&`),
  });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(CHECKOUT, join(project, 'node_modules/crewfold'), 'junction');
  const output = execFileSync(process.execPath, ['main.mjs'], { cwd: project, env: {}, encoding: 'utf8' });
  expect(output).toMatch(/changed.*minutes: 25.*score/s);
  expect(filesIn(join(project, 'kitchen'))).toEqual({
    'archive/soup.md': '---\nminutes: 25\n---\nOne leek.\n',
  });
});
