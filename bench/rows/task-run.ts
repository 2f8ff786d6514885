import { match } from 'node:assert/strict';
import { tempFolder } from '../harness/cleanup.ts';
import { byTurns, timed } from '../harness/timing.ts';
import { AGENT } from '../product/device.ts';
import { type Row, timesAt } from './row.ts';

const PLAN = { warmUp: 2, samples: 9 };

/** The model answers at once, so the whole time is Crewfold's and Node's. */
export const taskRun: Row = async (bench) => {
  const [device, work] = [bench.newDevice(), tempFolder()];
  await device.run('init');
  await device.addBrain(() => ({ text: 'Yes.' }));
  const command =
    (expected: RegExp, ...args: string[]) =>
    async () => {
      const [ms, output] = await timed(() => device.start(...args).output());
      match(output, expected);
      return ms;
    };
  const compare = async (way: string) => {
    const [ours = [], theirs = []] = await byTurns(
      PLAN,
      command(/^STATE done$/m, 'task', 'run', work, 'Is it so?', '--owner', 'script'),
      command(/^Yes\.$/m, 'say', AGENT, 'Is it so?'),
    );
    return timesAt(50, { measure: `A trivial task run, ${way}`, peer: 'say', ours, theirs });
  };
  const alone = await compare('no hub');
  await device.serve();
  return [alone, await compare('with a hub')];
};
