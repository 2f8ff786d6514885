import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Author, History } from '../../src/engine/index.ts';
import type { Hit, Question } from '../../src/team/memory/recall/rank.ts';
import type { Team } from '../../src/team/team.ts';
import type { Corpus } from '../corpus/corpus.ts';
import { afterRow, tempFolder } from '../harness/cleanup.ts';
import { flushDisks } from '../harness/program.ts';
import { AGENT } from './device.ts';

export const newTurn = () => ({ name: AGENT, turn: `t-${crypto.randomUUID().slice(-10)}` });

export interface Library {
  root: string;
  team: Team;
  history: History;
  rank(question: Question): Hit[];
  close(): Promise<void>;
  /** Writes through the queue, as an agent's tool does. */
  write(author: Author, path: string, text: string): Promise<void>;
}

/** Returns a way to open one copy of the corpus in this process, until the end of the row. */
export function libraryOpener(built: string, corpus: Corpus): () => Promise<Library> {
  const home = tempFolder();
  const root = corpus.writeTo(join(home, 'team'));
  return async () => {
    const library: typeof import('../programs/library.ts') = await import(pathToFileURL(built).href);
    const options = { collections: library.teamCollections, state: join(home, 'state'), history: true };
    const team = await library.openFolder(root, options);
    afterRow(() => team.close());
    await flushDisks();
    return {
      root,
      team,
      history: team.history as History,
      rank: (question) => library.rank(team, question),
      close: () => team.close(),
      write: (author, path, text) =>
        team.queue.change({ author }, async (draft) => {
          await draft.read(path);
          draft.write(path, text);
        }),
    };
  };
}
