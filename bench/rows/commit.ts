import { deepEqual, equal } from 'node:assert/strict';
import { flushDisks } from '../harness/program.ts';
import { edited, save, textAt } from '../harness/saves.ts';
import { byTurns, sleep, timed } from '../harness/timing.ts';
import { type GitFolder, gitFolder } from '../peers/git.ts';
import { type Library, newTurn } from '../product/library.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 0.5, goal: 0.2 };
const PLAN = { warmUp: 5, samples: 40, gapMs: 60 };
/** Stands for the model's time between the two commits. */
const THINKING_MS = 20;

export const commit: Row = async (bench) => {
  const library = await bench.openLibrary();
  const git = bench.peers.git.missing ? undefined : await gitFolder(bench.corpus);
  await flushDisks();
  const pathOf = (number: number) => bench.corpus.fact(number).path;
  const peer = 'git add, commit';

  const [ours = [], theirs = [], oursTwice = [], theirsTwice = []] = await byTurns(
    PLAN,
    (round) => turn(library, pathOf(3 * round)),
    git && ((round) => gitCommit(git, pathOf(3 * round))),
    (round) => turn(library, pathOf(3 * round + 1), pathOf(3 * round + 2)),
    git &&
      (async (round) =>
        (await gitCommit(git, pathOf(3 * round + 1))) + (await gitCommit(git, pathOf(3 * round + 2)))),
  );
  return [
    timesAt(50, { measure: 'A one-file commit adds to a turn', peer, ours, theirs, target: TARGET }),
    timesAt(50, {
      measure: 'The same, with a hand edit to commit first',
      peer: `${peer}, twice`,
      ours: oursTwice,
      theirs: theirsTwice,
    }),
  ];
};

/** The time of the two calls that a turn waits for: one before the model is asked, and one at its end. */
async function turn(
  { root, team, history, write }: Library,
  path: string,
  handEdited?: string,
): Promise<number> {
  const author = newTurn();
  if (handEdited) {
    save(root, handEdited, edited(textAt(root, handEdited)).text);
    await team.settle();
  }
  const [before, earlier] = await timed(() => history.commitPending());
  await sleep(THINKING_MS);
  const { text } = edited(textAt(root, path));
  await write(author, path, text);
  const [after, [made = '']] = await timed(() => history.commitPending(author.turn));

  equal(earlier.length, handEdited ? 1 : 0, 'The commit before the turn was not as expected.');
  deepEqual((await history.log({ turn: author.turn }))[0]?.paths, [path]);
  equal(Buffer.from((await history.fileAt(path, made))?.bytes ?? []).toString(), text);
  return before + after;
}

async function gitCommit(git: GitFolder, path: string): Promise<number> {
  const { text } = edited(textAt(git.root, path));
  save(git.root, path, text);
  const [ms] = await timed(git.commitAll);
  equal(await git.committed(path), text);
  return ms;
}
