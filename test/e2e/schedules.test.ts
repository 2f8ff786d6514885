import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { botFiles, gate, lastOf } from '../support/dialogs.ts';
import { puppet, refusalOf } from '../support/roster.ts';
import { filesIn } from '../support/tree.ts';

const HOUR = 3_600_000;

const file = (fields: string, prompt = 'Water the basil.', agent = 'assistant') =>
  `---\nagent: ${agent}\n${fields}\n---\n${prompt}\n`;

/** A whole second that is at least this far off. */
const soon = (seconds: number) => (Math.ceil(Date.now() / 1000) + seconds) * 1000;
const passed = (time: number) => expect.poll(() => Date.now() > time).toBe(true);
const atField = (time: number) => `at: ${new Date(time).toISOString()}`;

function daily(time: number): string {
  const [hour, minute, second] = new Date(time).toISOString().slice(11, 19).split(':');
  return `cron: ${second} ${minute} ${hour} * * *`;
}

const textsIn = (team: TestDevice, folder: string) =>
  Object.entries(filesIn(team.root)).flatMap(([path, text]) =>
    path.startsWith(folder) && path.endsWith('.md') ? text : [],
  );
const notes = (team: TestDevice, kind: string) =>
  textsIn(team, 'inbox/').filter((it) => it.includes(`kind: ${kind}`));
const results = (team: TestDevice, count: number) =>
  expect.poll(() => notes(team, 'result')).toHaveLength(count);

async function teamWithBrain(files: Record<string, string> = {}) {
  const team = await newTeam(files);
  return { team, model: await team.addBrain(() => ({ text: 'Time to water it.' })) };
}

/** A one-off that fires only after the hub has looked at all that came before it. */
async function sentinel(team: TestDevice, name: string) {
  team.write({ [`schedules/${name}.md`]: file(atField(soon(0)), `Sentinel ${name}.`) });
  await expect.poll(() => notes(team, 'result').join()).toContain(`schedules/${name}`);
}

test.runIf(process.platform === 'linux')(
  'every schedule moved by an hour with sed -i holds with no restart',
  async () => {
    const { team, model } = await teamWithBrain();
    await team.serve();
    const due = soon(3);
    const hourOf = (time: number) => new Date(time).toISOString().slice(11, 13);
    team.write({
      'schedules/early.md': file(daily(due - HOUR), 'Moved to now.'),
      'schedules/now.md': file(daily(due), 'Moved away.'),
    });
    const moves = [due, due - HOUR].flatMap((time) => [
      '-e',
      `s/ ${hourOf(time)} \\*/ ${hourOf(time + HOUR)} */;t`,
    ]);
    await team.json('schedule', 'list');
    execFileSync('sed', ['-i', ...moves, team.path('schedules/early.md'), team.path('schedules/now.md')]);

    await results(team, 1);
    expect(model.requests.map(lastOf)).toEqual([expect.stringContaining('Moved to now.')]);
    const [{ next }] = await team.json('schedule', 'next', 'now');
    expect(Date.parse(next[0].at)).toBe(due + HOUR);
    expect(next[0].words).toMatch(/^(today|tomorrow) at [\d:]+, in 60 minutes$/);
  },
);

test('a reminder that the host was off for arrives once, marked late, whatever happens to the records', async () => {
  const { team, model } = await teamWithBrain();
  const before = team.git('rev-parse', 'HEAD').trim();
  const due = soon(0);
  team.write({ 'schedules/basil.md': file(atField(due)) });
  await passed(due);
  await team.json('say', 'researcher', 'A command fires nothing.');
  expect(await team.json('schedule', 'list')).toMatchObject([{ state: 'on', overdue: {}, next: [] }]);
  expect(notes(team, 'result')).toEqual([]);

  let hub = await team.serve();
  await results(team, 1);
  expect(notes(team, 'result')[0]).toMatch(/^late: .* at .*\(UTC\)/m);
  await hub.stop('SIGKILL');
  hub = await team.serve();
  await sentinel(team, 'restart');
  await hub.stop();

  rmSync((await team.json('status')).state, { recursive: true });
  const second = await team.addBrain(() => ({ text: 'Again.' }));
  team.git('mv', 'schedules/basil.md', 'schedules/herbs.md');
  await team.serve();
  await sentinel(team, 'recall');
  const kept = team.read('schedules/herbs.md') ?? '';
  await team.json('schedule', 'pause', 'restart');
  team.git('reset', '--hard', before);
  team.write({ 'schedules/herbs.md': kept });
  await sentinel(team, 'reset');
  expect([...model.requests, ...second.requests].filter((it) => lastOf(it).endsWith('basil.]'))).toHaveLength(
    1,
  );
  expect(notes(team, 'warning')).toEqual([]);
});

test('a slow agent and a paused history pile nothing up, and the next run says how many were skipped', async () => {
  const team = await newTeam({ 'schedules/tick.md': file('cron: "* * * * * *"') });
  const slow = gate();
  const model = await team.addBrain(() => slow.opened.then(() => ({ text: 'Tock.' })));
  await team.serve();
  await expect.poll(() => model.requests).toHaveLength(1);
  await passed(soon(1));
  team.git('switch', '--quiet', '--create', 'aside');
  slow.open();
  await passed(soon(1));
  expect([textsIn(team, 'outbox/'), model.requests.length]).toEqual([[], 1]);
  team.git('switch', '--quiet', '-');
  await expect
    .poll(() => model.requests[1] && lastOf(model.requests[1]))
    .toMatch(/\d+ earlier times were skipped/);
});

test('what was due before a take-over is listed as missed, and one command runs it', async () => {
  const { team: old } = await teamWithBrain();
  const hub = await old.serve();
  await sentinel(old, 'ran');
  await hub.stop();
  const { next } = await old.json(
    'schedule',
    'add',
    'assistant',
    '--name',
    'basil',
    '--at',
    'in 2s',
    'Water it.',
  );
  await passed(next[0] ? Date.parse(next[0].at) : 0);

  const heir = new TestDevice();
  heir.git('clone', '--quiet', old.root, '.');
  await heir.json('host', 'take');
  const model = await heir.addBrain(() => ({ text: 'Watered.' }));
  const missed = await heir.json('unanswered');
  expect(missed).toMatchObject([{ state: 'missed', background: 'schedules/basil' }]);
  expect(notes(heir, 'warning')).toEqual([expect.stringContaining(`crewfold retry ${missed[0].key}`)]);
  await heir.serve();
  await sentinel(heir, 'after');
  expect(model.requests).toHaveLength(1);
  expect((await heir.json('retry', missed[0].key)).reply).toBe('Watered.');
});

test('a replica fires nothing, its reminder arrives late when the host is back, and its times mean its own zone', async () => {
  const { team: host, model } = await teamWithBrain();
  const hub = await host.serve();
  const laptop = await host.joinedBy();
  await hub.stop();
  laptop.env.TZ = 'Asia/Tokyo';
  await laptop.serve();
  // As if they had parted an hour ago, and the reminder had been written soon after.
  const stored = join((await host.json('status')).state, 'device.json');
  writeFileSync(stored, readFileSync(stored, 'utf8').replace(/("lastSeen": ?)\d+/, `$1${Date.now() - HOUR}`));
  laptop.write({
    'schedules/basil.md': file(atField(soon(-1800))),
    'schedules/now.md': file(atField(soon(-1)), 'Now.'),
  });
  expect(await laptop.json('schedule', 'next', 'now')).toMatchObject([{ overdue: {} }]);
  expect(textsIn(laptop, 'outbox/')).toEqual([]);
  const added = await laptop.json('schedule', 'add', 'assistant', '--at', '2099-01-01 09:00', 'Far off.');
  await host.serve('--port', new URL(hub.origin).port);
  await results(laptop, 2);
  expect(model.requests.filter((it) => /schedules\/basil, late: /.test(lastOf(it)))).toHaveLength(1);
  await expect.poll(() => host.read(`schedules/${added.id}.md`)).toBeDefined();
  expect((await host.json('schedule', 'next', added.id))[0].next[0].at).toBe('2099-01-01T00:00:00.000Z');
});

test('faults get one notice and a diagnostic, a broken file keeps its time, and an idle hub writes nothing', async () => {
  const idle = Array.from({ length: 100 }, (_, it) => [`schedules/s${it}.md`, file(daily(soon(7200 + it)))]);
  const { team } = await teamWithBrain({
    ...Object.fromEntries(idle),
    'schedules/past.md': file('at: 2020-01-01 09:00'),
    'schedules/twice.md': file('at: 2099-10-25 02:30\ntimezone: Europe/Berlin'),
    'schedules/whose.md': file('cron: 0 9 * * *', 'Hi.', 'nobody'),
    'schedules/which.md': file('at: 03/04/2099 09:00'),
  });
  const found = JSON.parse((await team.run('--json', 'check')).stdout).map(
    ({ code }: { code: string }) => code,
  );
  expect(found.sort()).toEqual(['agent-unknown', 'date-ambiguous', 'time-ambiguous', 'time-past']);
  let hub = await team.serve();
  await expect.poll(() => notes(team, 'warning')).toHaveLength(2);
  team.write({ 'schedules/s0.md': file(atField(soon(1))) });
  await team.json('schedule', 'next', 's0');
  team.write({ 'schedules/s0.md': file('cron: 61 * * * *') });
  await results(team, 1);
  expect(notes(team, 'warning').filter((it) => it.includes('last good version holds'))).toHaveLength(1);
  await hub.stop();

  const state = () => [filesIn(team.root), team.git('rev-parse', 'HEAD')];
  const before = state();
  hub = await team.serve();
  await team.json('schedule', 'next');
  await hub.stop();
  expect(state()).toEqual(before);
});

test("commands keep the user's bytes, replace no file, and refuse times with no one meaning", async () => {
  const text = '\ufeff---\r\nAgent: assistant # mine\r\ncron: 0 9 * * *\r\nnote: x\r\n---\r\nOld.\r\n';
  const { team, model } = await teamWithBrain({ 'schedules/Basil.md': text });
  const refusals = [
    ['--name', 'basil', '--cron', '0 9 * * *'],
    ['--at', '2020-01-01 09:00'],
    ['--at', '2099-01-01'],
    ['--cron', '0 9 * * *', '--channel', 'none'],
  ];
  const codes = [];
  for (const flags of refusals)
    codes.push((await refusalOf(team, 'schedule', 'add', 'assistant', 'Hi', ...flags)).code);
  expect(codes).toEqual(['name-taken', 'time-past', 'time-missing', 'no-channel']);

  await team.json('schedule', 'change', 'basil', '--prompt', 'New.\nTwo lines.');
  expect(await team.json('schedule', 'pause', 'basil')).toMatchObject({
    id: 'Basil',
    state: 'paused',
    next: [],
  });
  expect(team.read('schedules/Basil.md')).toBe(
    text.replace('x\r\n', 'x\r\nenabled: false\r\n').replace('Old.', 'New.\r\nTwo lines.'),
  );
  await team.json('schedule', 'run', 'basil');
  expect([notes(team, 'result').length, model.requests.map(lastOf)]).toEqual([
    1,
    [expect.stringContaining('Two lines.')],
  ]);
  await team.json('undo', (await team.json('schedule', 'remove', 'basil')).commit);
  expect(await team.json('schedule', 'resume', 'basil')).toMatchObject({
    state: 'on',
    rule: 'At 09:00, every day',
  });
});

test("an agent keeps its own schedules and hears their next time, and only the main bot another's", async () => {
  const team = await newTeam({
    ...botFiles('cook'),
    'schedules/news.md': file('cron: 0 9 * * *', 'Read.', 'researcher'),
    'channels/papers.md': '---\nagent: researcher\n---\nPapers.\n',
  });
  const { has } = await puppet(team);
  const { reply } = await has(
    'cook',
    ['set_schedule', { at: 'tomorrow 09:00', prompt: 'Soak the beans.' }],
    ['set_schedule', { at: '2020-01-01 09:00', prompt: 'Too late.' }],
    ['set_schedule', { cron: '0 9 * * *', channel: 'papers', prompt: 'Post for me.' }],
    ['change_schedule', { schedule: 'news', agent: 'cook' }],
    ['cancel_schedule', { schedule: 'news' }],
  );
  expect(reply).toMatch(/Saved soak-the-beans-\w+, for cook.*next: tomorrow at 09:00, in /);
  expect(reply).toContain('which is past');
  expect(reply.match(/Only the main bot/g)).toHaveLength(3);
  expect((await has('cook', ['list_schedules', {}])).reply).toMatch(/^- soak[^\n]*$/);
  const moved = await has('assistant', ['change_schedule', { schedule: 'news', cron: '30 7 * * 1-5' }]);
  expect(moved.reply).toContain('At 07:30, Monday through Friday');
});
