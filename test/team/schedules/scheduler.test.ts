import { expect, onTestFinished, test, vi } from 'vitest';
import { keepTime } from '../../../src/team/schedules/keep-time.ts';
import { type Fields, MemoryDesk } from './memory-desk.ts';

const [DAILY, ONCE] = [{ cron: '0 9 * * *' }, { at: '2027-01-04T09:00:00' }];
const on = (day: number, time: string) => Date.parse(`2027-01-${String(day).padStart(2, '0')}T${time}Z`);

/** A host that has had the schedule `a` since 07:00 on the 4th, and has run until `time` that day. */
async function hostWith(fields: Fields, time: string) {
  const desk = new MemoryDesk(on(4, '07:00'));
  desk.save('a', fields);
  await desk.until(on(4, time));
  return desk;
}

async function runsUntil(desk: MemoryDesk, day: number) {
  await desk.until(on(day, '23:00'));
  const skipped = (late = '') => /(\d+) earlier/.exec(late)?.[1] ?? 0;
  return desk.fired.map(
    ({ key, late }) =>
      key.replace(/@2027-01-(..)t(....).*/, ' $1 $2') + (late ? ` late+${skipped(late)}` : ''),
  );
}

const noticesOf = (desk: MemoryDesk) => desk.notices.map(({ text }) => text);

test('a new line does not fire for the past, and an idle host stores nothing', async () => {
  const desk = await hostWith({ cron: '0 6 * * *' }, '08:00');
  await desk.until(on(4, '12:00'));
  expect([await runsUntil(desk, 4), desk.writes]).toEqual([[], 1]);
});

test('a time that has fired and is moved to later that day fires then', async () => {
  const desk = await hostWith(DAILY, '09:30');
  desk.save('a', { cron: '0 10 * * *' });
  expect([await runsUntil(desk, 5), desk.notices]).toEqual([['a 04 0900', 'a 04 1000', 'a 05 1000'], []]);
});

test.each([
  ['08:30', [], [expect.stringContaining('crewfold schedule run a')]],
  ['09:30', ['a 04 0900'], []],
])(
  'moved at %s to a time that is past, it waits for tomorrow, and says so if today lost its run',
  async (time, runs, notices) => {
    const desk = await hostWith(DAILY, time);
    desk.save('a', { cron: '0 8 * * *' });
    expect([await runsUntil(desk, 5), noticesOf(desk)]).toEqual([[...runs, 'a 05 0800'], notices]);
  },
);

test('a one-off that is past when it is written gets one notice, across restarts', async () => {
  const desk = await hostWith({ at: '2027-01-04T06:00:00' }, '08:00');
  desk.start();
  desk.save('b', DAILY);
  expect([await runsUntil(desk, 4), noticesOf(desk)]).toEqual([
    ['b 04 0900'],
    [expect.stringContaining('which is past')],
  ]);
});

test('a reminder from a device that was away runs late, and its new cron line does not', async () => {
  const desk = await hostWith({ cron: '0 0 1 1 *' }, '11:00');
  for (const [id, fields] of Object.entries({ b: ONCE, c: DAILY })) {
    desk.save(id, fields);
    desk.away.set(id, on(3, '12:00'));
  }
  expect([await runsUntil(desk, 4), desk.notices]).toEqual([['b 04 0900 late+0'], []]);
});

test.each([DAILY, ONCE])('%j does not fire again when renamed, restored or recalled', async (fields) => {
  const desk = await hostWith(fields, '09:00:10');
  desk.rename('a', 'b');
  await desk.until(on(4, '10:00'));
  desk.save('b', undefined);
  await desk.until(on(4, '11:00'));
  desk.save('b', {});
  await desk.until(on(4, '12:00'));
  desk.stored = undefined;
  desk.start();
  expect([await runsUntil(desk, 4), desk.notices]).toEqual([['a 04 0900'], []]);
});

test.each<Fields | undefined>([{ standing: 'paused' }, { standing: 'archived' }, undefined])(
  'what was due while it was off (%j) does not run when it is back',
  async (off) => {
    const desk = await hostWith(DAILY, '08:00');
    desk.save('a', off);
    await desk.until(on(7, '12:00'));
    desk.save('a', { standing: 'on' });
    expect(await runsUntil(desk, 8)).toEqual(['a 08 0900']);
  },
);

test('a schedule that was paused and resumed while no hub ran does not run for the time between', async () => {
  const desk = await hostWith(DAILY, '10:00');
  desk.stop();
  await desk.until(on(4, '11:00'));
  desk.save('a', { standing: 'paused' });
  await desk.until(on(7, '12:00'));
  desk.save('a', { standing: 'on' });
  desk.start();
  expect(await runsUntil(desk, 8)).toEqual(['a 04 0900', 'a 08 0900']);
});

test('a file that is gone for a moment, just when it is due, still runs', async () => {
  const desk = await hostWith(DAILY, '08:59:59');
  desk.save('a', undefined);
  await desk.until(on(4, '09:00:01'));
  desk.save('a', {});
  expect(await runsUntil(desk, 4)).toEqual(['a 04 0900']);
});

test('with an unknown agent it waits, says so once, and runs late when the name is put right', async () => {
  const desk = await hostWith({ ...DAILY, agent: 'coook', standing: 'no-agent' }, '08:00');
  await desk.until(on(6, '12:00'));
  desk.save('a', { agent: 'cook', standing: 'on' });
  expect([await runsUntil(desk, 6), noticesOf(desk)]).toEqual([
    ['a 06 0900 late+2'],
    [expect.stringContaining('"coook"')],
  ]);
});

test('while its last run waits it queues no other, and the next run counts them', async () => {
  const desk = await hostWith({ cron: '* * * * *' }, '07:01:30');
  desk.busy.add('a');
  await desk.until(on(4, '07:11:30'));
  desk.busy.clear();
  await desk.until(on(4, '07:11:40'));
  desk.stop();
  expect(await runsUntil(desk, 4)).toEqual(['a 04 0701', 'a 04 0711 late+9']);
});

test.each([
  [DAILY, '10:00', 'America/New_York', ['a 04 0900', 'a 05 1400']],
  [ONCE, '10:00', 'America/New_York', ['a 04 0900']],
  [ONCE, '08:00', 'America/New_York', ['a 04 1400']],
  [ONCE, '08:00', 'Asia/Tokyo', ['a 04 0000 late+0']],
])('%j runs once a day when the team moves at %s to %s', async (fields, time, zone, runs) => {
  const desk = await hostWith(fields, time);
  desk.save('a', { zone });
  expect(await runsUntil(desk, 5)).toEqual(runs);
});

test('a clock that is set back fires nothing twice', async () => {
  const desk = await hostWith(DAILY, '09:30');
  desk.now = on(4, '08:30');
  expect(await runsUntil(desk, 5)).toEqual(['a 04 0900', 'a 05 0900']);
});

test('a clock that was wrongly far ahead does not silence it once it is put right', async () => {
  const desk = await hostWith(DAILY, '09:30');
  desk.now = on(30, '12:00');
  await desk.until(desk.now);
  desk.now = on(4, '12:00');
  expect(await runsUntil(desk, 5)).toEqual(['a 04 0900', 'a 30 0900 late+25', 'a 05 0900']);
});

test('the timer neither overflows on a far date nor oversleeps a clock that jumps', async () => {
  vi.useFakeTimers({ now: on(4, '07:00') });
  const stopping = new AbortController();
  onTestFinished(() => void vi.useRealTimers());
  const [due, looks] = [Date.UTC(2099, 0), [] as number[]];
  const look = async () => (looks.push(Date.now()) && Date.now() < due ? due : Infinity);
  const { ended } = keepTime(look, stopping.signal, expect.unreachable as () => void);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(looks).toHaveLength(7);
  vi.setSystemTime(due);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(looks.at(-1)).toBeGreaterThanOrEqual(due);
  stopping.abort();
  await ended;
});
