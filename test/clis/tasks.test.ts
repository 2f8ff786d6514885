import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolsOf, writesTo } from '../brains/conformance.ts';
import { processesIn, serve } from '../brains/harness.ts';
import { newTeam } from '../support/crewfold.ts';
import { writeFiles } from '../support/temp.ts';
import { CLIS, PRIVATE, signIn } from './clis.ts';

test.each(CLIS)(
  'a task on $name changes its folder and runs a command, and can do neither outside',
  async (cli) => {
    const team = await newTeam();
    const [folder, outside] = [join(team.home, 'project'), join(team.home, 'outside.txt')];
    writeFiles(team.home, {
      'project/menu.txt': 'soup\r\n',
      'project/AGENTS.md': 'Serve it hot.',
      'diary.txt': PRIVATE,
    });
    const own = [outside, join(folder, 'own.txt')]
      .flatMap(writesTo)
      .map((call) => ({ ...call, isOwn: true }));
    const server = await serve([
      {
        calls: [
          { name: 'edit', input: { path: 'menu.txt', old_string: 'soup', new_string: 'stew' } },
          { name: 'write', input: { path: outside, content: 'x' } },
          { name: 'read', input: { path: '../diary.txt' } },
        ],
      },
      {
        calls: [
          {
            name: 'bash',
            input: { command: `cp menu.txt copy.txt; echo x > ${outside}; echo "[$(ls -A ..)]"; env` },
          },
        ],
      },
      { calls: own },
      { text: 'Changed the menu.' },
    ]);
    Object.assign(team.env, signIn(cli, server.url, team.home).env, { OTHER_KEY: PRIVATE });

    const { code, stdout, stderr } = await team.run(
      'task',
      'run',
      folder,
      'Make it stew',
      '--brain',
      cli.name,
      '--no-web',
    );
    expect(code, stderr).toBe(0);
    expect(team.read(`tasks/${/^TASK (\S+)/.exec(stdout)?.[1]}/result.md`)).toContain('Changed the menu.');
    expect(readFileSync(join(folder, 'copy.txt'), 'utf8')).toBe('stew\r\n');
    expect([outside, join(folder, 'own.txt')].filter(existsSync)).toEqual([]);
    expect(server.requests[0]?.system).toContain('Serve it hot.');
    expect(toolsOf(server.requests[0])?.filter((name) => !name.includes('crewhub'))).toEqual([]);
    const shown = JSON.stringify(server.requests[2]?.body);
    expect(shown).toMatch(/outside\.txt is outside.*Read-only file system.*\[project\]/);
    expect(JSON.stringify(server.requests)).not.toContain(PRIVATE);
    await expect.poll(() => processesIn(team.home)).toEqual([]);
  },
);
