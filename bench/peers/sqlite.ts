import { fileURLToPath } from 'node:url';
import type { Corpus } from '../corpus/corpus.ts';
import { tempFolder } from '../harness/cleanup.ts';
import { Program, withPath } from '../harness/program.ts';

const SCRIPT = fileURLToPath(new URL('../programs/fts5.py', import.meta.url));

export interface Answer {
  ms: number;
  paths: (string | undefined)[];
}

/** Indexes the corpus in memory. Returns a way to run all the queries, each timed inside the peer. */
export async function startFts5(
  corpus: Pick<Corpus, 'files'>,
  queries: string[],
): Promise<() => Promise<Answer[]>> {
  const program = new Program(['python3', SCRIPT], withPath({ HOME: tempFolder() }));
  const rows = corpus.files.map(({ fields: it }, row) => [row, it.title, it.about, it.tags, it.body]);
  program.send(`${JSON.stringify({ rows, queries })}\n`);
  await program.prints(/ready\n/);
  return async () => {
    program.send('\n');
    const answers: { ms: number; rows: number[] }[] = JSON.parse(await program.prints(/^(.*)\n/));
    return answers.map(({ ms, rows }) => ({ ms, paths: rows.map((row) => corpus.files[row]?.path) }));
  };
}
