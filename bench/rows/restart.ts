import { equal } from 'node:assert/strict';
import { Program } from '../harness/program.ts';
import { byTurns, timed } from '../harness/timing.ts';
import { bestMatch } from '../product/device.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 0.5, goal: 0.25 };
const PLAN = { warmUp: 1, samples: 3 };

type Start = (query: string) => Promise<{ program: Program; found: string | undefined }>;

export const restart: Row = async (bench) => {
  const { host } = await bench.devices();
  const folder = bench.plainFolder();
  const side = (start: Start) => async (round: number) => {
    const { key, path } = bench.corpus.fact(round);
    const [ms, { program, found }] = await timed(() => start(key));
    equal(found, path);
    await program.stop();
    return ms;
  };

  const [ours = [], theirs = []] = await byTurns(
    PLAN,
    side(async (query) => {
      const hub = await host.serve();
      return { program: hub.program, found: await bestMatch(hub, query) };
    }),
    side(async (query) => {
      const program = new Program([process.execPath, bench.build['index-everything'], folder, query], {
        env: {},
      });
      return { program, found: await program.prints(/^found (.*)\n/m) };
    }),
  );
  const measure = 'Restart to first search result';
  return [timesAt(50, { measure, peer: 'index everything', ours, theirs, target: TARGET })];
};
