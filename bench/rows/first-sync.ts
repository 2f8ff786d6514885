import { equal } from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Corpus } from '../corpus/corpus.ts';
import { tempFolder } from '../harness/cleanup.ts';
import { flushDisks } from '../harness/program.ts';
import { textAt } from '../harness/saves.ts';
import { byTurns, median, timed, until } from '../harness/timing.ts';
import { startUnison } from '../peers/unison.ts';
import { pairingLink } from '../product/device.ts';
import { figure } from '../report/figures.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 1.5, goal: 0.5 };
const PLAN = { warmUp: 1, samples: 3 };
/** Lets Unison skip a pass over the source, whose hashes Crewfold's running host already has. */
const UNISON_FLAGS = ['-fastercheckUNSAFE'];

interface Sample {
  there: number;
  exit: number;
}

export const firstSync: Row = async (bench) => {
  const { host } = await bench.devices();
  const hub = await host.serve();
  const unison = bench.peers.Unison.missing ? undefined : await startUnison();

  const [ours = [], theirs = []] = await byTurns(
    PLAN,
    async () => {
      const [replica, link] = [bench.newDevice(), await pairingLink(hub)];
      return copy(bench.corpus, host.root, replica.root, () => replica.run('join', link));
    },
    unison &&
      (() => {
        const [from, to] = [bench.plainFolder(), tempFolder()];
        return copy(bench.corpus, from, to, () => unison.sync(from, to, { flags: UNISON_FLAGS }));
      }),
  );
  const exit = (samples: Sample[]) => figure(median(samples.map((it) => it.exit)), 'ms');
  return [
    timesAt(50, {
      measure: 'First sync, until the files are there',
      peer: 'Unison',
      ours: ours.map((it) => it.there),
      theirs: theirs.map((it) => it.there),
      target: TARGET,
      note: `\`join\` exits after ${exit(ours)}${unison ? `, and Unison after ${exit(theirs)}` : ''}.`,
    }),
  ];
};

async function copy(
  corpus: Corpus,
  from: string,
  to: string,
  start: () => Promise<unknown>,
): Promise<Sample> {
  const awaited = corpus.files.map(({ path }) => ({ path, size: statSync(join(from, path)).size }));
  let ended = false;
  const allThere = () => {
    for (let file = awaited.at(-1); file; file = awaited.at(-1)) {
      if (statSync(join(to, file.path), { throwIfNoEntry: false })?.size !== file.size) return ended;
      awaited.pop();
    }
    return true;
  };
  await flushDisks();
  const [[exit], [there]] = await Promise.all([
    timed(start).finally(() => {
      ended = true;
    }),
    timed(() => until('the files are there', allThere, { everyMs: 10 })),
  ]);
  for (const { path } of corpus.files)
    equal(textAt(to, path), textAt(from, path), `${path} arrived changed.`);
  return { there, exit };
}
