import { USER } from '../../../engine/changes/change.ts';
import { readDocument } from '../../../engine/documents/document.ts';
import { textOf } from '../../../engine/files/content.ts';
import type { LogEntry } from '../../../engine/history/history.ts';
import type { Stage } from '../../turns/stage.ts';
import { type Fact, facts } from '../fact.ts';
import { holds } from '../standing.ts';

/** Git keeps whole seconds. */
const SECOND = 1000;

/** What a fact said before it was forgotten, undone, corrected or retired. */
export interface Gone {
  text: string;
  /** It went no later than this. */
  at: number;
  /** Those that made it, changed it or took it away. */
  turns: string[];
}

/** What history knows of the facts. Commit what is pending first. */
export class Past {
  private constructor(
    private readonly stage: Stage,
    /** By path, newest first. */
    private readonly commits: Map<string, LogEntry[]>,
  ) {}

  static async of(stage: Stage): Promise<Past> {
    const commits = new Map<string, LogEntry[]>();
    for (const entry of await stage.history.log({ path: 'memory' }))
      for (const path of entry.paths.filter((it) => facts.matches(it)))
        commits.set(path, [...(commits.get(path) ?? []), entry]);
    return new Past(stage, commits);
  }

  /** The user wrote or edited it. */
  isUsers(fact: Fact): boolean {
    return fact.agent === undefined || this.editedAt(fact) > 0;
  }

  /** When the user last did. */
  editedAt({ path }: Fact): number {
    return timeOf(this.commits.get(path)?.find(({ author, undoes }) => author === USER.name && !undoes));
  }

  changedAt({ path }: Fact): number {
    return timeOf(this.commits.get(path)?.[0]);
  }

  async goneSince(instant: number): Promise<Gone[]> {
    const { team, history } = this.stage;
    const gone: Gone[] = [];
    for (const [path, commits] of this.commits) {
      const at = timeOf(commits[0]) + SECOND;
      const today = team.views.collection('facts').get(facts.idOf(path));
      if (at < instant || (today && commits.length === 1)) continue;
      for await (const bytes of history.earlierVersions(path)) {
        const { body, fields } = readDocument(textOf(bytes) ?? '', 'markdown');
        if (body.trim() === today?.text && holds({ ...today, confirmed: true })) continue;
        const turns = [fields.turn, ...commits.map(({ turn }) => turn)];
        gone.push({
          text: body.trim() || String(fields.title ?? ''),
          at,
          turns: turns.filter((turn) => typeof turn === 'string'),
        });
      }
    }
    return gone;
  }
}

const timeOf = (commit: LogEntry | undefined): number => (commit ? Date.parse(commit.date) : 0);
