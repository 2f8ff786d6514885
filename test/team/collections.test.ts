import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bytesOf } from '../../src/engine/files/content.ts';
import { readItem } from '../../src/engine/views/read-item.ts';
import { collections } from '../../src/team/collections.ts';
import { settings } from '../../src/team/settings/settings.ts';
import { Folder, markdown } from '../engine/views/folder.ts';

const all = { ...collections, settings };

function read(path: string, fields: string) {
  const collection = Object.values(all).find((one) => one.matches(path)) ?? expect.unreachable();
  return readItem(collection, path, bytesOf(path.endsWith('.json') ? fields : markdown(fields)));
}

const [AGENT, FACT, SCHEDULE, TASK] = ['agents/a.md', 'memory/a.md', 'schedules/a.md', 'tasks/a/status.json'];

test('the sample team has every kind of file, and nothing wrong with it', async () => {
  const root = new URL('../../fixtures/team/', import.meta.url);
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).map((path) =>
    path.replaceAll('\\', '/'),
  );
  const files = paths.filter((path) => statSync(new URL(path, root)).isFile());
  const views = await new Folder(
    Object.fromEntries(files.map((path) => [path, readFileSync(new URL(path, root))])),
  ).open(all);
  expect(views.diagnostics()).toEqual([]);
  for (const name of Object.keys(all) as (keyof typeof all)[])
    expect(views.collection(name).size).toBeGreaterThan(0);
  expect(views.collection('facts').get('preferences/noodles')).toEqual({
    id: 'preferences/noodles',
    path: 'memory/preferences/noodles.md',
    text: 'The family likes spicy noodles on Fridays.',
    group: 'preferences',
  });
  expect(await views.backlinks('memory/people/vera-allergy.md')).toMatchObject([
    { path: 'bots/cook/AGENTS.md', line: 4 },
  ]);
});

test.each([
  [AGENT, 'Name: Cook\nTOOLS: Read', { name: 'Cook', tools: ['Read'] }],
  [AGENT, 'name: 007\ndescription: 1.10', { name: '007', description: '1.10' }],
  [AGENT, 'description: [draft]', { description: '[draft]' }],
  [AGENT, 'tools: Read, Agent(a, b),', { tools: ['Read', 'Agent(a, b)'] }],
  [AGENT, 'tools:\n  - Bash(git log: *)\n  -\n  - Read', { tools: ['Bash(git log: *)', 'Read'] }],
  [AGENT, 'tools: *', { tools: ['*'] }],
  [AGENT, 'tools:', { tools: [] }],
  [AGENT, 'tools: ""', { tools: [] }],
  [AGENT, 'initiative: "2"\nmodel:', { initiative: 2 }],
  [AGENT, 'Budget:\n  background_runs_per_day: "5"', { budget: { backgroundRunsPerDay: 5 } }],
  [AGENT, 'avatar:\n  Color: red', { avatar: { color: 'red' } }],
  ['skills/a/skill.MD', 'allowedTools: Read', { id: 'a', 'allowed-tools': ['Read'] }],
  [
    FACT,
    'tags: 茶，咖啡\nimportance: "2,5"\ncreated: 14.03.2025',
    { tags: ['茶', '咖啡'], importance: 2.5, created: '2025-03-14' },
  ],
  [SCHEDULE, 'agent: a\ncron: 0  9 * * MON\nenabled: Off', { cron: '0 9 * * MON', enabled: false }],
  [
    SCHEDULE,
    'agent: a\nat: 2025-03-14 9:30\ntime-zone: europe/berlin',
    { timezone: 'Europe/Berlin', enabled: true },
  ],
  [TASK, '{"state": "ｄｏｎｅ.", "owner": " a "}', { state: 'done', owner: 'a' }],
  [TASK, '{"State": "Done", "owner": null}', { state: 'done' }],
  [
    'settings.json',
    '{"main_bot": "a", "host": {"device": 7, "term": "2"}}',
    { format: 1, mainBot: 'a', host: { device: '7', term: 2 } },
  ],
])('%s with %j is read as it was meant', (path, fields, meant) => {
  expect(read(path, fields).item).toMatchObject(meant);
});

test.each([
  [AGENT, 'name: a\nInitiative: 5', 3, 'field-out-of-range'],
  [AGENT, 'tools: Read\nTools: Bash', 3, 'field-twice'],
  [AGENT, 'tools:\n  allow: [Read]', 2, 'field-wrong-type'],
  [AGENT, 'skills:\n  - a: b', 3, 'field-wrong-type'],
  ['skills/a/SKILL.md', 'holders:\n  - a: b', 3, 'field-wrong-type'],
  ['agents/User.md', 'name: a', 4, 'id-reserved'],
  ['settings.json', '{"seats": 0}', 1, 'field-out-of-range'],
  [AGENT, 'budget:\n  backgroundRunsPerDay: -1', 3, 'field-out-of-range'],
  [SCHEDULE, 'agent: a\ncron: 61 9 * * *', 3, 'cron-invalid'],
  [SCHEDULE, 'agent: a\nat: 01/02/2025', 3, 'date-ambiguous'],
  [SCHEDULE, 'agent: a\nat: 2025-01-02\ntimezone: Mars', 4, 'timezone-unknown'],
  [SCHEDULE, 'agent: a\ncron: "@daily"\nat: 2025-01-02', 4, 'field-conflict'],
  [SCHEDULE, 'agent: a', 1, 'field-missing'],
  [TASK, '{\n"state": "sleeping"}', 2, 'field-invalid'],
  ['settings.json', '{"format": 2}', 1, 'format-unknown'],
])('%s with %j is refused at line %i with %s', (path, fields, line, code) => {
  expect(read(path, fields)).toMatchObject({
    item: undefined,
    problems: [{ line, code, severity: 'error' }],
  });
});

test.each([
  [AGENT, 'model:\n  a: b', 'field-wrong-type'],
  [AGENT, 'avatar: [1, 2]', 'field-invalid'],
  [AGENT, 'tool: Read', 'field-misspelt'],
  [AGENT, 'allowed-tools: Read', 'field-misspelt'],
  [FACT, 'created: 01/02/2025', 'date-ambiguous'],
  [FACT, 'importance: high', 'field-wrong-type'],
])('%s with %j loads, with the warning %s', (path, fields, code) => {
  expect(read(path, fields)).toMatchObject({ item: { id: 'a' }, problems: [{ code, severity: 'warning' }] });
});

test('an emptied skill is an error, and so keeps its holders', () => {
  expect(readItem(collections.skills, 'skills/a/SKILL.md', bytesOf('')).problems).toMatchObject([
    { code: 'file-empty', severity: 'error' },
  ]);
});

test('tools written as switches grant only those that are on', () => {
  expect(read(AGENT, 'tools:\n  read: true\n  bash: false')).toMatchObject({
    item: { tools: ['read'] },
    problems: [{ code: 'field-not-a-list' }],
  });
});
