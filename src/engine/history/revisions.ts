import { CrewfoldError } from '../errors.ts';
import { parseDate } from './dates.ts';
import type { Repository } from './git/repository.ts';
import type { Log } from './log.ts';
import type { CommitRecord } from './log-records.ts';

/** A turn or a single commit. */
export interface Revision {
  /** The turn's id or the commit's, in full. */
  readonly id: string;
  /** Oldest first. */
  readonly records: readonly CommitRecord[];
  readonly last: CommitRecord;
}

/** A turn, a commit or its prefix, `HEAD`, a tag or a branch, with any number of `~n` or `^` to step back. */
export async function findRevision(repository: Repository, log: Log, ref: string): Promise<Revision> {
  const revision = await lookUp(repository, log, ref);
  if (revision) return revision;
  throw new CrewfoldError(
    'not-found',
    'unknown-revision',
    `No turn or commit in this folder's history is called "${ref}". \`crewfold history\` lists them.`,
  );
}

/** The commit that holds the folder as it was after a turn or commit, or at a date. None before the first. */
export async function findMoment(
  repository: Repository,
  log: Log,
  at: string,
): Promise<CommitRecord | undefined> {
  const date = log.ofTurn(at).length > 0 ? undefined : parseDate(at.trim(), new Date());
  if (!date) return at === 'HEAD' ? log.tip : (await findRevision(repository, log, at)).last;
  let record = log.tip;
  while (record && record.time * 1000 > date.getTime()) record = log.get(record.parents[0]);
  return record;
}

async function lookUp(repository: Repository, log: Log, ref: string): Promise<Revision | undefined> {
  const records = log.ofTurn(ref);
  const last = records.at(-1);
  if (last) return { id: ref, records, last };

  const [, base, count] = /^(.+)(?:~(\d*)|\^)$/s.exec(ref) ?? [];
  let record: CommitRecord | undefined;
  if (base) {
    // One step back from a turn is before all of it.
    record = (await lookUp(repository, log, base))?.records[0];
    for (let left = Number(count || 1); record && left > 0; left--) record = log.get(record.parents[0]);
  } else if (ref === 'HEAD') record = log.tip;
  else record = byPrefix(log, ref) ?? log.get(await repository.resolveName(ref));
  return record && { id: record.id, records: [record], last: record };
}

function byPrefix(log: Log, ref: string): CommitRecord | undefined {
  if (!/^[0-9a-f]{4,40}$/i.test(ref)) return undefined;
  const prefix = ref.toLowerCase();
  if (prefix.length === 40) return log.get(prefix);
  const matches = log.records.filter((record) => record.id.startsWith(prefix));
  if (matches.length < 2) return matches[0];
  throw new CrewfoldError(
    'usage',
    'ambiguous-revision',
    `${matches.length} commits start with ${ref}. Give more of the id.`,
    { commits: matches.map((record) => record.id) },
  );
}
