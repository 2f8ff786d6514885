import { Chance } from '../../simulation/chance.ts';
import { type Fields, MemoryDesk } from './memory-desk.ts';
import { dueTimes, END, START, type Wish } from './oracle.ts';

const [HOUR, DAY] = [3_600_000, 86_400_000];
/** Their clocks change at two, at midnight, into midnight, by half an hour, and never. */
const ZONES = [
  'Europe/Berlin',
  'America/New_York',
  'America/Santiago',
  'America/Nuuk',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
];

/** One schedule through all its names. `wish` is absent while it is paused or deleted. */
interface Life {
  id: string;
  names: string[];
  spans: { from: number; wish: Wish | undefined }[];
}

function wishOf(chance: Chance, zone: string, now: number, isOnce: boolean): Wish {
  const minutes = [chance.pick([0, 15, 30, 45])];
  const hour = () => (chance.oneIn(2) ? chance.pick([0, 1, 2, 23]) : chance.below(24));
  if (isOnce)
    return {
      zone,
      minutes,
      hours: [hour()],
      date: new Date(now + (3 + chance.below(40)) * DAY).toISOString().slice(0, 10),
    };
  if (chance.oneIn(20)) return { zone, minutes, weekdays: [0] };
  const hours = chance.oneIn(4) ? [2, 3 + chance.below(21)] : [hour()];
  if (chance.oneIn(6)) return { zone, minutes, hours, day: 1 + chance.below(31) };
  return {
    zone,
    minutes,
    hours,
    weekdays: chance.oneIn(4) ? undefined : chance.pick([[0], [0, 6], [1, 3], [6]]),
  };
}

function fieldsOf({ zone, minutes, hours, weekdays, day, date }: Wish): Fields {
  const clock = [hours, minutes].map((part) => String(part).padStart(2, '0')).join(':');
  const cron = `${minutes} ${hours ?? '*'} ${day ?? '*'} * ${weekdays ?? '*'}`;
  return { zone, timezone: zone, standing: 'on', ...(date ? { at: `${date}T${clock}:00` } : { cron }) };
}

/** Lives through a year of 100 schedules, and returns what went wrong, with some counts. */
export async function liveYear(seed: number) {
  const chance = new Chance(seed);
  const desk = new MemoryDesk(START + 500);
  /** Never on a due time, where the order of an edit and a run would be open. */
  const later = (most: number) => Math.min(desk.now + 1000 * (1 + chance.below(most / 1000)), END - 500);
  const lives = Array.from({ length: 100 }, (_, index): Life => {
    const [id, wish] = [`s${index}`, wishOf(chance, chance.pick(ZONES), START, index % 10 === 0)];
    desk.save(id, fieldsOf(wish));
    return { id, names: [id], spans: [{ from: desk.now, wish }] };
  });

  function edit(life: Life, isWatched: boolean): void {
    const { wish: first } = life.spans[0] as { wish: Wish };
    const choice = life.spans.at(-1)?.wish ? chance.below(6) : -1;
    if (choice === 0) desk.save(life.id, { prompt: `Do ${life.id} ${desk.now}.` });
    else if (choice === 1) {
      const name = `${life.names[0]}-${life.names.length}`;
      desk.rename(life.id, name);
      life.names.push(name);
      life.id = name;
    } else if (choice === 2 && isWatched) {
      // Switching off, and putting off a one-off, call off what is overdue. A host that is on has none.
      desk.save(
        life.id,
        chance.oneIn(3) ? undefined : { standing: chance.pick(['paused', 'archived'] as const) },
      );
      life.spans.push({ from: desk.now, wish: undefined });
    } else if (isWatched || !first.date) {
      const wish = wishOf(chance, first.zone, desk.now, Boolean(first.date));
      desk.save(life.id, fieldsOf(wish));
      life.spans.push({ from: desk.now, wish });
    }
  }

  async function outage(): Promise<void> {
    desk.stop();
    // Of two saves to one file that nobody saw, only the second can be known.
    for (const life of new Set([0, 1, 2].map(() => chance.pick(lives)))) {
      await desk.until(later(chance.pick([HOUR, DAY])));
      edit(life, false);
    }
    await desk.until(later(chance.pick([60_000, HOUR, 4 * DAY])));
    if (chance.oneIn(8)) desk.stored = undefined;
    else if (chance.oneIn(8) || (desk.now > START + 200 * DAY && !desk.fired.some((it) => it.isMissed))) {
      await desk.takeOver();
      await desk.until(later(DAY));
    }
    desk.start();
  }

  while (desk.now < END - 500) {
    await desk.until(later(DAY));
    if (chance.oneIn(12)) await outage();
    else if (chance.oneIn(25)) desk.now = later(DAY);
    else if (chance.oneIn(20)) {
      desk.busy.add(chance.pick(lives).id);
      await desk.until(later(DAY));
      desk.busy.clear();
    } else edit(chance.pick(lives), true);
  }
  await desk.until(desk.now);

  const { fired } = desk;
  const audits = lives.map((life) => audit(life, desk));
  return {
    faults: audits.flatMap(({ faults }) => faults),
    due: audits.reduce((sum, { due }) => sum + due, 0),
    onTime: fired.filter(({ late }) => !late).length,
    late: fired.filter(({ late, isMissed }) => late && !isMissed).length,
    missed: fired.filter(({ isMissed }) => isMissed).length,
  };
}

/** Each due time must be accounted for once: by a run of its own, or among those that a late or missed one skipped. */
function audit({ names, spans }: Life, { fired, notices, now }: MemoryDesk) {
  const due = spans.flatMap(({ from, wish }, index) =>
    wish ? dueTimes(wish, from, spans[index + 1]?.from ?? now) : [],
  );
  const accounted = due.map(() => 0);
  const faults: string[] = [];
  const sources = names.map((name) => `schedules/${name}`);
  for (const { key, late, time, isMissed } of fired.filter(({ source }) => sources.includes(source))) {
    const instant = Date.parse(key.replace(/.*@(.*)t(..)(..)(..)z/, '$1T$2:$3:$4Z'));
    const [index, skipped] = [due.indexOf(instant), Number(/(\d+) earlier/.exec(late ?? '')?.[1] ?? 0)];
    if (index < skipped || time < instant) faults.push(`not due: ${key}`);
    if (time - instant > 60_000 && !late) faults.push(`not marked late: ${key}`);
    if ((due[index + 1] ?? Infinity) <= time) faults.push(`not the newest: ${key}`);
    if (isMissed && !notices.some(({ text }) => text.includes(key))) faults.push(`no notice: ${key}`);
    for (let at = Math.max(index - skipped, 0); at <= index; at++) accounted[at] = (accounted[at] ?? 0) + 1;
  }
  for (const [index, times] of accounted.entries())
    if (times !== 1)
      faults.push(`${times ? 'twice' : 'dropped'}: ${names} at ${new Date(due[index] ?? 0).toISOString()}`);
  return { faults, due: due.length };
}
