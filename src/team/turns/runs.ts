import { z } from 'zod';
import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { readDocument } from '../../engine/documents/document.ts';
import { textOf } from '../../engine/files/content.ts';
import type { StateStore } from '../../engine/state/state-store.ts';
import { momentOf, type Team } from '../team.ts';

export const Run = z.object({
  key: z.string().describe("The cause of the turn, such as a message's id."),
  state: z
    .enum(['claimed', 'done', 'failed', 'interrupted', 'stopped', 'missed', 'withdrawn'])
    .catch('claimed')
    .describe(
      '`claimed` is on disk before a brain is called; `done` and `failed` are written with the reply.',
    ),
  turn: z.string().optional(),
  agent: z.string().optional(),
  conversation: z.string().optional(),
  /** Of the message's text, to tell a second copy from an edit that came too late. */
  hash: z.string().optional(),
  replyTo: z.object({ to: z.string(), member: z.string() }).optional(),
  /** Set on a round of this task, which is no message and has a retry of its own. */
  task: z.string().optional(),
  background: z.string().optional(),
  channel: z.string().optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  at: z.string().optional(),
});
export type Run = z.infer<typeof Run>;

/** A second copy in device state, since `git reset` can take `runs/` back to when a message was still waiting. */
const CLAIM = 'runs/claim/';

/** Which causes have been taken up, on any device. A key that has any line never runs again. */
export class Runs {
  /** How many lines this process has added. */
  recorded = 0;
  private readonly parsed = new Map<string, { hash: string; runs: Map<string, Run> }>();

  constructor(
    private readonly team: Team,
    private readonly device: string,
    private readonly state: StateStore,
  ) {}

  record(draft: Draft, run: Run): Promise<void> {
    this.recorded++;
    if (run.hash) draft.batch.put(CLAIM + run.key, run);
    const { date, instant } = momentOf(this.team, new Date());
    return appendLines(
      draft,
      `runs/${this.device}/${date}.jsonl`,
      `${JSON.stringify({ ...run, at: instant })}\n`,
    );
  }

  /** All that is recorded of a key, the later lines over the earlier. */
  async find(key: string): Promise<Run | undefined> {
    const lines = (await this.files()).flatMap((runs) => runs.get(key) ?? []);
    return lines.length > 0 ? lines.reduce(joined) : this.state.get<Run>(CLAIM + key);
  }

  /** Oldest first. With `days`, only from this device's newest files. */
  async all(days?: number): Promise<Run[]> {
    const found = new Map<string, Run>();
    for (const runs of await this.files(days))
      for (const run of runs.values()) found.set(run.key, joined(found.get(run.key), run));
    return [...found.values()];
  }

  /** What each day's files, from `first` on, say of each key. */
  async since(first: string): Promise<(Run & { date: string })[]> {
    const paths = this.paths('runs').filter((path) => dateOf(path) >= first);
    await this.read(paths);
    const dated = (path: string) =>
      [...(this.parsed.get(path)?.runs.values() ?? [])].map((run) => ({ ...run, date: dateOf(path) }));
    return paths.flatMap(dated);
  }

  private paths(folder: string): string[] {
    return this.team.queue.pathsWithin(folder).sort((a, b) => (dateOf(a) < dateOf(b) ? -1 : 1));
  }

  private files(days?: number): Promise<Map<string, Run>[]> {
    return this.read(days ? this.paths(`runs/${this.device}`).slice(-days) : this.paths('runs'));
  }

  private async read(paths: string[]): Promise<Map<string, Run>[]> {
    const { queue } = this.team;
    const stale = paths.filter((path) => this.parsed.get(path)?.hash !== queue.files.get(path)?.hash);
    for (const [index, content] of (await queue.contents(stale)).entries()) {
      if (content)
        this.parsed.set(stale[index] as string, { hash: content.hash, runs: runsIn(content.bytes) });
    }
    return paths.flatMap((path) => this.parsed.get(path)?.runs ?? []);
  }
}

const dateOf = (path: string) => path.slice(path.lastIndexOf('/') + 1).slice(0, 10);

const joined = (earlier: Run | undefined, later: Run): Run => ({
  ...earlier,
  ...later,
  state: later.state === 'claimed' ? (earlier?.state ?? later.state) : later.state,
});

function runsIn(bytes: Uint8Array): Map<string, Run> {
  const runs = new Map<string, Run>();
  for (const { value } of readDocument(textOf(bytes) ?? '', 'jsonl').records) {
    const run = Run.safeParse(value).data;
    if (run) runs.set(run.key, joined(runs.get(run.key), run));
  }
  return runs;
}
