import { equal } from 'node:assert/strict';
import { byTurns, now } from '../harness/timing.ts';
import { type Answer, startFts5 } from '../peers/sqlite.ts';
import { newTurn } from '../product/library.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 1, goal: 0.5 };
const QUERIES = 300;
const EDITS = 20;
const PLAN = { warmUp: 1, samples: 3 };

export const recall: Row = async ({ corpus, peers, openLibrary }) => {
  // The first start makes the cache, as a user's did long ago.
  await (await openLibrary()).close();
  const { rank, write } = await openLibrary();
  const answer = (text: string): Answer => {
    const start = now();
    const hits = rank({ text, reader: { agent: 'assistant' }, limit: 10 });
    return { ms: now() - start, paths: hits.map(({ fact }) => fact.path) };
  };
  const find = (key: string, path: string) => {
    const { ms, paths } = answer(key);
    equal(paths[0], path);
    return ms;
  };
  const first = find(corpus.fact(0).key, corpus.fact(0).path);

  const queries = corpus.queries(QUERIES);
  const fts5 = peers.SQLite.missing ? undefined : await startFts5({ files: corpus.facts }, queries);
  const passes = await byTurns(PLAN, async () => queries.map(answer), fts5);
  const [ours = [], theirs = []] = passes.map((side) => side.flat().map(({ ms }) => ms));

  const afterEdits: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    const { path, text } = corpus.fact(edit);
    await write(newTurn(), path, `${text}\nedit${edit}x\n`);
    afterEdits.push(find(`edit${edit}x`, path));
    await write(newTurn(), path, text);
  }

  const peer = 'SQLite FTS5';
  const times = {
    measure: `Recall, top ten of ${corpus.facts.length} facts`,
    peer,
    ours,
    theirs,
    target: TARGET,
  };
  return [
    timesAt(50, times),
    timesAt(95, times),
    timesAt(50, { measure: 'First recall after a start', peer, ours: [first], theirs: [] }),
    timesAt(50, { measure: 'First recall after an edit', peer, ours: afterEdits, theirs: [] }),
  ];
};
