import { deepEqual } from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { flushDisks } from '../harness/program.ts';
import { byTurns, type Plan, timed } from '../harness/timing.ts';
import { AGENT, type Device, type Hub } from '../product/device.ts';
import { type Result, type Row, timesAt } from './row.ts';

const TARGET = { must: 2, goal: 1.25 };
const FEW = 100;
const PENDING = 5;
const LISTED = { list: 20, pending: PENDING };
const COMMANDS: Plan = { warmUp: 1, samples: 9 };
const REQUESTS: Plan = { warmUp: 50, samples: 200 };

type Verb = keyof typeof LISTED;
type Listed = { id: string }[];
interface Side {
  device: Device;
  count: number;
  hub?: Hub;
}

/** As many tasks as the corpus has files, beside a hundred. They are written by hand after `init`. */
export const tasks: Row = async (bench) => {
  const sides: Side[] = [FEW, bench.corpus.files.length].map((count) => ({
    device: bench.newDevice(),
    count,
  }));
  for (const { device, count } of sides) {
    await device.run('init');
    for (let n = 0; n < count; n++) writeTask(device, n, n >= count - PENDING);
  }
  await flushDisks();

  const results: Result[] = [];
  const byCommand = ({ device }: Side, verb: Verb) => device.run<Listed>('task', verb);
  const overHttp = async ({ hub }: Side, verb: Verb) =>
    (await hub?.api<{ tasks: Listed }>(`tasks/${verb}`))?.tasks ?? [];
  const compare = async (
    verb: Verb,
    way: string,
    ask: typeof byCommand,
    plan: Plan,
    target?: typeof TARGET,
  ) => {
    const [theirs = [], ours = []] = await byTurns(
      plan,
      ...sides.map((side) => async (round: number) => {
        // By turns an old task is pending again, so that a stale answer fails.
        const isEdited = verb === 'pending' && round % 2 === 1;
        if (verb === 'pending') writeTask(side.device, 0, isEdited);
        const [ms, listed] = await timed(() => ask(side, verb));
        const newest = Array.from({ length: LISTED[verb] }, (_, back) => idOf(side.count - 1 - back));
        deepEqual(listed.map(({ id }) => id).sort(), [...newest, ...(isEdited ? [idOf(0)] : [])].sort());
        return ms;
      }),
    );
    results.push(
      timesAt(50, { measure: `task ${verb}, ${way}`, peer: `${FEW} tasks`, ours, theirs, target }),
    );
  };

  await compare('list', 'no hub, the first time that the files are seen', byCommand, {
    warmUp: 0,
    samples: 1,
  });
  for (const verb of ['list', 'pending'] as const) await compare(verb, 'no hub', byCommand, COMMANDS, TARGET);
  for (const side of sides) side.hub = await side.device.serve();
  for (const { hub } of sides) await hub?.api('history?limit=1');
  await flushDisks();
  for (const verb of ['list', 'pending'] as const) {
    await compare(verb, 'with a hub', byCommand, COMMANDS, TARGET);
    await compare(verb, 'over HTTP', overHttp, REQUESTS, TARGET);
  }
  return results;
};

const instantOf = (n: number) => new Date(Date.UTC(2025, 0, 1, 0, n * 30)).toISOString();
const idOf = (n: number) =>
  `${instantOf(n)
    .replace(/[-:]|\..*/g, '')
    .replace('T', '-')}-00bench000`;

function writeTask({ root }: Device, n: number, isPending: boolean): void {
  const [folder, at] = [join(root, 'tasks', idOf(n)), instantOf(n)];
  const status = {
    ...{
      state: 'done',
      title: `Job number ${n}`,
      owner: AGENT,
      agent: AGENT,
      session: `job-${n}`,
      dir: '/srv/work',
    },
    ...{
      write: true,
      web: true,
      round: 1,
      exit_code: 0,
      acknowledged: !isPending,
      brain: 'pi',
      model: 'none',
    },
    ...{ created: at, started: at, ended: at },
  };
  const isNew = mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'status.json'), `${JSON.stringify(status, null, 2)}\n`);
  if (!isNew) return;
  writeFileSync(join(folder, 'events.jsonl'), `${JSON.stringify({ at, type: 'finished', round: 1 })}\n`);
  writeFileSync(join(folder, 'prompt-1.txt'), `Do job number ${n}.\n`);
  writeFileSync(join(folder, 'result.md'), `Job number ${n} is done.\n`);
}
