import { Corpus } from './corpus/corpus.ts';
import { timeDoors } from './doors/doors.ts';
import { cleanUpOnExit, endRow } from './harness/cleanup.ts';
import { rerunIsolated } from './harness/isolation.ts';
import { type Options, readOptions } from './options.ts';
import { findPeers } from './peers/find.ts';
import { build } from './product/build.ts';
import { markdownOf } from './report/markdown.ts';
import { baselinePackages, judged, type Report, thisMachine } from './report/report.ts';
import { ROWS } from './rows/rows.ts';
import { Workbench } from './workbench.ts';

const options = readOptions();
process.exitCode = (await rerunIsolated()) ?? (await benchmark(options));

async function benchmark({ files, flat, only, json }: Options): Promise<number> {
  cleanUpOnExit();
  const machine = thisMachine();
  const corpus = new Corpus(files, flat);
  const bench = new Workbench(corpus, await build(), await findPeers());
  const failures: Report['failures'] = [];

  /** A row that fails gives no figure, and does not stop the others. */
  async function attempt<T>(row: string, measure: (bench: Workbench) => Promise<T>): Promise<T | undefined> {
    if (!only.includes(row)) return undefined;
    console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${row}`);
    try {
      return await measure(bench).finally(endRow);
    } catch (error) {
      console.error(error);
      failures.push({ row, message: error instanceof Error ? error.message : String(error) });
      return undefined;
    }
  }

  const results = [];
  for (const [name, row] of Object.entries(ROWS)) results.push(...((await attempt(name, row)) ?? []));
  const report: Report = {
    corpus: { files, flat, bytes: corpus.files.reduce((sum, { text }) => sum + text.length, 0) },
    machine,
    peers: [...Object.values(bench.peers), ...baselinePackages()],
    results: results.map(judged),
    doors: await attempt('doors', timeDoors),
    failures,
    seconds: process.uptime(),
  };
  console.log(json ? JSON.stringify(report, null, 2) : markdownOf(report));
  return failures.length > 0 ? 1 : 0;
}
