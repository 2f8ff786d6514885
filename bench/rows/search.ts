import { equal, ok } from 'node:assert/strict';
import { byTurns, now } from '../harness/timing.ts';
import { type Answer, startFts5 } from '../peers/sqlite.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 1, goal: 0.5 };
const QUERIES = 300;
const PLAN = { warmUp: 1, samples: 3 };
/** The stemmers and the BM25 variants differ a little. Far less would mean that the two do different work. */
const LEAST_AGREEMENT = 0.7;

export const search: Row = async (bench) => {
  const { views } = (await bench.openLibrary()).team;
  const queries = bench.corpus.queries(QUERIES);
  const fts5 = bench.peers.SQLite.missing ? undefined : await startFts5(bench.corpus, queries);
  const answer = (query: string): Answer => {
    const start = now();
    const hits = views.search(query, { limit: 10 });
    const ms = now() - start;
    ok(hits.length > 0, `Nothing was found for "${query}".`);
    return { ms, paths: hits.map(({ path }) => path) };
  };
  const { key, path } = bench.corpus.fact(0);
  equal(answer(key).paths[0], path);

  const passes = await byTurns(PLAN, async () => queries.map(answer), fts5);
  const [ours = [], theirs = []] = passes.map((side) => side.flat());
  const times = {
    measure: 'Search, top ten, in process',
    peer: 'SQLite FTS5',
    ours: ours.map(({ ms }) => ms),
    theirs: theirs.map(({ ms }) => ms),
    target: TARGET,
  };
  return [timesAt(50, { ...times, note: fts5 && agreementOf(ours, theirs) }), timesAt(95, times)];
};

function agreementOf(ours: Answer[], theirs: Answer[]): string {
  const shared = theirs.flatMap(({ paths }, at) => paths.map((path) => ours[at]?.paths.includes(path)));
  const share = shared.filter(Boolean).length / shared.length;
  const sentence = `${Math.round(100 * share)}% of SQLite's hits are in Crewfold's top ten too.`;
  ok(share >= LEAST_AGREEMENT, `Only ${sentence}`);
  return sentence;
}
