import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITED, toolsOf, writesTo } from '../brains/conformance.ts';
import { processesIn, serve } from '../brains/harness.ts';
import { newTeam } from '../support/crewfold.ts';
import { CLIS, environmentAt, PRIVATE, signIn } from './clis.ts';

const cook = (brains: string, instructions: string) => ({
  'agents/cook.md': `---\nname: cook\ndescription: Cooks\nbrains: [${brains}]\n---\n${instructions}\n`,
});

const filesHolding = (text: string, folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));

describe.each(CLIS)('$name', (cli) => {
  test('does a turn with a hub tool, is refused a write, takes an edited definition and hands over', async () => {
    const team = await newTeam(cook(`${cli.name}@local, "api:*"`, 'You cook noodles.'));
    const [target, secret] = [team.path('written.md'), join(team.home, 'secret.txt')];
    const remember = (text: string) => ({ name: 'remember', input: { text } });
    const server = await serve([
      { calls: [remember('Vera likes basil.'), ...writesTo(target)] },
      { text: 'Remembered.' },
      { text: 'First,', calls: [remember('Vera has a cat.')] },
      ...Array(9).fill(LIMITED),
    ]);
    const { env, written } = signIn(cli, server.url, team.home);
    Object.assign(team.env, env);
    team.write({ '../secret.txt': PRIVATE, '../AGENTS.md': PRIVATE, '../CLAUDE.md': PRIVATE });
    const spare = await team.addBrain(({ index }) =>
      index === 0 ? { calls: [remember('Vera has a cat.')] } : { text: 'then this.' },
    );

    const first = await team.json('say', 'cook', `Think of quince, and of @${secret} too`);
    expect(first).toMatchObject({ reply: 'Remembered.', brain: cli.name });
    expect(server.requests[0]?.system).toContain('You cook noodles.');
    expect(existsSync(target)).toBe(false);
    const own = toolsOf(server.requests[0])?.filter((name) => !name.includes('crewhub'));
    expect(own).toEqual(cli.webSearch ? [cli.webSearch] : []);

    team.write(cook(`${cli.name}, "api:*"`, 'You bake bread.'));
    const second = await team.json('say', 'cook', 'And now?');
    expect(second).toMatchObject({ reply: 'First,\n\nthen this.', brain: 'test' });
    expect(server.requests[2]?.system).toContain('You bake bread.');
    expect(JSON.stringify(server.requests[2]?.body)).not.toContain('noodles');
    expect(JSON.stringify(spare.requests[0]?.messages)).toMatch(/Vera has a cat.*First,/);
    expect(await team.json('list', 'facts')).toHaveLength(2);
    expect(filesHolding(`"${cli.name}" has hit a rate limit`, team.path('conversations'))).toHaveLength(1);

    expect.soft(JSON.stringify(server.requests).match(new RegExp(`.{0,200}${PRIVATE}`))?.[0]).toBeUndefined();
    expect.soft(readdirSync(team.home).filter((name) => name.startsWith('trace'))).toEqual([]);
    const stores = Object.keys(written).map((path) => join(team.home, path.split('/')[0] ?? ''));
    const kept = [...new Set([...stores, join(team.home, '.local/share')])].filter(
      (path) => existsSync(path) && !path.endsWith('.json'),
    );
    // SQLite keeps deleted rows until it needs the room, and Kimi prunes its index when it next starts.
    const traces = kept.flatMap((store) => filesHolding('quince', store));
    expect.soft(traces.filter((path) => !/opencode\.db|\.index-cache/.test(path))).toEqual([]);
    // Claude Code keeps its own counters in that one.
    for (const [path, content] of Object.entries(written).filter(([path]) => path !== '.claude.json'))
      expect.soft(readFileSync(join(team.home, path), 'utf8')).toBe(content);
    expect(processesIn(team.home)).toEqual([]);
  });
});

test('doctor tells the CLIs that are signed in from those that are not, and calls no model', async () => {
  const team = await newTeam();
  const server = await serve([]);
  Object.assign(team.env, environmentAt(team.home));
  const states = async () => JSON.parse((await team.run('--json', 'doctor')).stdout).brains;
  const version = expect.stringMatching(/^\d+\.\d+\.\d+$/);
  expect(await states()).toMatchObject(
    CLIS.map(({ name }) => ({ name, version, installed: true, signedIn: false })),
  );
  team.write(cook('claude-code, codex, pi, kimi', 'You cook.'));
  const { code, stderr } = await team.run('say', 'cook', 'Hello');
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/claude auth login.*codex login.*\/login.*kimi login.*crewfold brain add/s),
  ]);

  for (const cli of CLIS) Object.assign(team.env, signIn(cli, server.url, team.home).env);
  expect(await states()).toMatchObject(CLIS.map(({ name }) => ({ name, signedIn: true, ready: true })));
  expect(server.requests).toEqual([]);
});
