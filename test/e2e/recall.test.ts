import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';

test('recall explains a hit, answers as of a month, and shows what one agent would get', async () => {
  const team = await newTeam({
    'memory/oslo.md': '---\ncreated: 2023-01-10\nuntil: 2024-06-01\n---\nLives in Oslo.\n',
    'memory/porto.md': '---\ncreated: 2024-06-01\nprivate: assistant\n---\nLives in Porto.\n',
  });
  const { stdout } = await team.run('recall', 'Where did I live?', '--as-of', 'March 2024', '--explain');
  expect(stdout).toMatch(/^As of 2024-03-31:\n.*Lives in Oslo\.\n.*true until 2024-06-01\n.*has "live"/);
  expect(stdout).not.toContain('Porto');
  expect((await team.json('recall', 'live', '--agent', 'researcher')).hits).toEqual([]);
  expect(await team.run('recall', ' ')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('say what to recall'),
  });
});
