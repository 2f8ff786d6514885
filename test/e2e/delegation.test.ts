import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { agentOf, gate, lastOf, linesIn } from '../support/dialogs.ts';
import type { ModelRequest, Step } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';

const call = (name: string, input: object): Step => ({ calls: [{ name, input }] });
const isTask = (request: ModelRequest) => request.tools.includes('grep');
const reported = (request: ModelRequest) => /Its id is (\S+)\./.exec(lastOf(request))?.[1];
const told = ({ messages }: ModelRequest) =>
  messages.findLast(({ text }) => text.includes('[You now]'))?.text ?? '';

/** A task writes a file. Its owner reads that, acknowledges and reports. */
function worker(request: ModelRequest): Step | undefined {
  const { toolResults } = request;
  if (isTask(request))
    return toolResults.length > 0
      ? { text: 'Wrote menu.md.' }
      : call('write', { path: 'menu.md', content: 'Leek soup' });
  const task = reported(request);
  if (!task) return undefined;
  if (toolResults.length > 0) return { text: `Checked: ${toolResults.join(' ')}` };
  return {
    calls: [
      { name: 'read_task_file', input: { task, path: 'menu.md' } },
      { name: 'ack_task', input: { task } },
    ],
  };
}

test('a bot sees its open task, is woken once by the result, checks it, reports and acknowledges', async () => {
  const team = await newTeam();
  const held = gate();
  const model = await team.addBrain(async (request) => {
    if (isTask(request)) await held.opened;
    return (
      worker(request) ??
      (request.index === 0 ? call('start_task', { prompt: 'Write the menu.' }) : { text: 'Fine.' })
    );
  });
  const hub = await team.serve();
  await team.json('say', 'assistant', 'Plan the week.');
  await team.json('say', 'assistant', 'How is it going?');
  expect(told(model.requests.findLast((it) => !isTask(it)) as ModelRequest)).toMatch(
    /open tasks:\n- \S+: running; "Write the menu/,
  );

  held.open();
  await expect
    .poll(() => team.json('inbox'))
    .toMatchObject([{ kind: 'result', body: expect.stringMatching(/Leek soup.*Acknowledged/s) }]);
  await team.json('say', 'assistant', 'Thanks');
  expect(told(model.requests.at(-1) as ModelRequest)).toContain('open tasks: none');
  await hub.stop();
  await team.json('say', 'researcher', 'Anything left to deliver?');
  expect(model.requests.filter((it) => reported(it) && it.toolResults.length === 0)).toHaveLength(1);
  expect(await team.json('usage', 'assistant')).toMatchObject([
    { agent: 'assistant', runs: 5, tasks: 1, background: 0 },
  ]);
  team.expectCleanRepository();
});

test('a folder that a bot names waits for a yes on this device, which no file can give', async () => {
  const [team, folder] = [await newTeam(), tempFolder()];
  await team.addBrain(
    (request) =>
      worker(request) ??
      (request.index === 0 ? call('start_task', { prompt: 'Write.', folder }) : { text: 'Fine.' }),
  );
  await team.serve();
  await team.json('say', 'assistant', 'Go.');
  await expect
    .poll(() => team.json('inbox'))
    .toMatchObject([{ kind: 'approval', body: expect.stringContaining(folder) }]);
  const [{ path, request }] = await team.json('inbox');
  await team.json('set', path, 'answer=yes');
  const laptop = await team.joinedBy();
  expect((await laptop.run('approve', request)).stderr).toContain('no request');
  expect(await team.json('approve')).toMatchObject([{ id: request, kind: 'folder', state: 'waiting' }]);
  expect(existsSync(join(folder, 'menu.md'))).toBe(false);

  await team.json('approve', request);
  await expect.poll(() => team.json('inbox')).toMatchObject([{ kind: 'result' }]);
  expect(readFileSync(join(folder, 'menu.md'), 'utf8')).toBe('Leek soup');
});

test("a project's lead keeps its thread, and what its tasks bring comes back to the bot", async () => {
  const team = await newTeam();
  const model = await team.addBrain((request) => {
    const last = lastOf(request);
    if (worker(request) || request.toolResults.length > 0) return worker(request) ?? { text: 'Begun.' };
    if (request.system.includes('You lead the project')) return call('start_task', { prompt: 'Write.' });
    return last.endsWith('Go on.')
      ? call('lead_project', { project: 'Cook book', text: 'Next.' })
      : { text: 'Noted.' };
  });
  await team.json('say', 'assistant', 'Go on.');
  expect(await linesIn(team, 'assistant')).toContainEqual(
    expect.stringMatching(/^colleague: Checked:.*Leek soup/s),
  );
  await team.json('say', 'assistant', 'Go on.');
  expect((await linesIn(team, 'lead-cook-book')).filter((line) => line === 'colleague: Next.')).toHaveLength(
    2,
  );
  expect(new Set(model.requests.filter(reported).map(({ system }) => system.includes('You lead')))).toEqual(
    new Set([true]),
  );
});

test('a bot that answers each result with another task is stopped, and still hears every result', async () => {
  const team = await newTeam();
  const model = await team.addBrain((request) => {
    if (isTask(request)) return { text: 'Done.' };
    return request.toolResults.length > 0
      ? { text: String(request.toolResults[0]) }
      : call('start_task', { prompt: 'More.' });
  });
  await team.json('say', 'assistant', 'Go.');
  expect(model.requests.filter(isTask)).toHaveLength(40);
  expect((await linesIn(team, 'assistant')).at(-1)).toContain('40 turns have followed');
});

test("a bot cannot acknowledge, continue or cancel another's task", async () => {
  const team = await newTeam();
  let task = '';
  const model = await team.addBrain((request) => {
    task ||= reported(request) ?? '';
    if (request.index === 0) return call('start_task', { prompt: 'Write.' });
    if (agentOf(request) !== 'researcher' || request.toolResults.length > 0) return { text: 'Fine.' };
    return { calls: ['ack_task', 'cancel_task', 'task_status'].map((name) => ({ name, input: { task } })) };
  });
  await team.json('say', 'assistant', 'Go.');
  await team.json('say', 'researcher', 'Take it.');
  expect(model.requests.at(-1)?.toolResults).toEqual(
    Array(3).fill(expect.stringContaining('belongs to assistant')),
  );
});
