import { ok } from 'node:assert/strict';
import type { JsonClient } from '../harness/network.ts';
import { jsonClient } from '../harness/network.ts';
import { flushDisks, Program } from '../harness/program.ts';
import { edited, save, textAt } from '../harness/saves.ts';
import { byTurns, now, percentile, until } from '../harness/timing.ts';
import type { Served } from '../programs/bare-watcher.ts';
import { figure } from '../report/figures.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 5, goal: 2 };
const PLAN = { warmUp: 30, samples: 200, gapMs: 30 };

export const http: Row = async (bench) => {
  const { host } = await bench.devices();
  const { api } = await host.serve();
  const folder = bench.plainFolder();
  const watcher = new Program([process.execPath, bench.build['bare-watcher'], folder], { env: {} });
  const bare = jsonClient(await watcher.prints(/^ready (\S+)\n/m));
  await flushDisks();

  const [ours = [], theirs = []] = await byTurns(
    PLAN,
    (round) => {
      const { path, id } = bench.corpus.fact(round);
      return saveAndPoll(host.root, path, api, `facts/${id}`);
    },
    (round) => {
      const { path } = bench.corpus.fact(round);
      return saveAndPoll(folder, path, bare, path);
    },
  );
  const events = theirs.map((it) => it.event);
  const times = {
    measure: 'Save to the new value over HTTP',
    peer: 'bare watcher',
    ours: ours.map((it) => it.served),
    theirs: theirs.map((it) => it.served),
  };
  const note = `The bare watcher's event alone takes ${figure(percentile(events, 95), 'ms')}.`;
  return [timesAt(50, times), timesAt(95, { ...times, target: TARGET, note })];
};

async function saveAndPoll(root: string, path: string, get: JsonClient, route: string) {
  const { text, mark } = edited(textAt(root, path));
  let answer: Served = {};
  const isNew = async () => {
    answer = await get<Served>(route);
    return answer.text?.includes(mark) ?? false;
  };
  const start = save(root, path, text);
  await until(`${route} shows the save`, isNew, { everyMs: 0, withinMs: 10_000 });
  const served = now() - start;
  const body = text.slice(text.indexOf('\n\n')).trim();
  ok(answer.text?.includes(body), `${route} has only part of the text.`);
  return { served, event: (answer.eventAt ?? Number.NaN) - start };
}
