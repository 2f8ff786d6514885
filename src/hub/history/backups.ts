import { EventEmitter, once } from 'node:events';
import { USER } from '../../engine/changes/change.ts';
import { Serial } from '../../engine/changes/serial.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { checkRemote, push, shownRemote } from '../../engine/history/git/push.ts';
import type { Hub } from '../hub.ts';
import { within } from './host-calls.ts';

/** In device state, so that no synced file can choose where the history goes. */
const KEY = 'backup/settings';
const PUSH_MS = 30 * 60_000;
/** A timer stands still while the machine sleeps, so the clock is read again now and then. */
const LONGEST_WAIT_MS = 10 * 60_000;

interface Settings {
  remote?: string;
  everyMs?: number | undefined;
  pushed?: { commit: string; at: number } | undefined;
  /** The inbox has been told of a failure, and no backup has succeeded since. */
  noted?: boolean;
}

export interface BackupStatus {
  remote: string | null;
  everySeconds: number | null;
  /** The last commit that was pushed. */
  commit: string | null;
}

/** Pushes the host's branch to a git remote, on request or on a timer. */
export class Backups {
  private readonly lane = new Serial();
  private readonly events = new EventEmitter();
  private triedAt: number | undefined;

  constructor(private readonly hub: Hub) {}

  /** Pushes at once. The remote and the interval are kept, unless a remote that is new fails. */
  run(wanted: { remote?: string | undefined; everyMs?: number | undefined }, signal: AbortSignal) {
    return this.lane.run(async () => {
      const saved = await this.settings();
      const remote = wanted.remote ?? saved.remote;
      if (remote === undefined) {
        throw new CrewfoldError(
          'usage',
          'no-remote',
          'Name a git remote the first time: `crewfold backup <remote>`.',
        );
      }
      checkRemote(remote);
      const settings = { ...saved, remote, everyMs: wanted.everyMs ?? saved.everyMs };
      if (saved.remote === undefined || remote === saved.remote) await this.save(settings);
      await this.attempt(settings, [signal]);
      return statusOf(await this.settings());
    });
  }

  stopTimer(): Promise<BackupStatus> {
    return this.lane.run(async () => {
      await this.save({ ...(await this.settings()), everyMs: undefined });
      return statusOf(await this.settings());
    });
  }

  /** Runs the timer until the hub closes. With no new commit it neither connects nor writes. */
  async keepUp(): Promise<void> {
    const { closed, options } = this.hub;
    while (!closed.aborted) {
      const wait = await this.lane
        .run(() => this.pushIfDue())
        .catch((error) => {
          options.warn(messageOf(error));
          return LONGEST_WAIT_MS;
        });
      await within(Math.min(wait, LONGEST_WAIT_MS), [closed], (signal) =>
        once(this.events, 'saved', { signal }).catch(() => {}),
      );
    }
  }

  /** Returns how long to wait. */
  private async pushIfDue(): Promise<number> {
    const { remote, ...settings } = await this.settings();
    const { everyMs, pushed } = settings;
    if (remote === undefined || !everyMs) return Infinity;
    const since = Date.now() - (this.triedAt ?? pushed?.at ?? 0);
    if (since >= 0 && since < everyMs) return everyMs - since;
    this.triedAt = Date.now();
    // The inbox has been told.
    if (this.hub.history.head().tip !== pushed?.commit)
      await this.attempt({ ...settings, remote }, []).catch(() => {});
    return everyMs;
  }

  private async attempt(settings: Settings & { remote: string }, signals: AbortSignal[]): Promise<void> {
    const { history, closed, options } = this.hub;
    this.triedAt = Date.now();
    try {
      await history.commitPending();
      const { branch, tip } = history.head();
      if (!branch || !tip)
        throw new CrewfoldError('failed', 'backup-failed', 'There is no commit to push yet.');
      const request = { root: options.location.root, branch, remote: settings.remote, env: options.env };
      await within(PUSH_MS, [closed, ...signals], (signal) => push({ ...request, signal }));
      await this.save({ ...settings, pushed: { commit: tip, at: Date.now() }, noted: false });
    } catch (error) {
      if (![closed, ...signals].some(({ aborted }) => aborted)) await this.note(error);
      throw error;
    }
  }

  private async note(error: unknown): Promise<void> {
    const settings = await this.settings();
    if (settings.noted) return;
    const created = new Date().toISOString();
    const id = `${created.slice(0, 10)}-backup-failed-${crypto.randomUUID().slice(0, 8)}`;
    const cause = messageOf(error).replace(/^/gm, '    ');
    const body = `The history was not backed up.\n\n${cause}\n\nRun \`crewfold backup\` on the host to try again. Further failures leave no note until one has succeeded.\n`;
    await this.hub.team.queue.change({ author: USER, summary: 'Note that a backup failed' }, (draft) => {
      draft.write(
        `inbox/${id}.md`,
        composeMarkdown({ kind: 'backup-failed', title: 'A backup failed', created }, body),
      );
      draft.batch.put(KEY, { ...settings, noted: true });
    });
  }

  private async settings(): Promise<Settings> {
    return (await this.hub.state.get<Settings>(KEY)) ?? {};
  }

  private async save(settings: Settings): Promise<void> {
    await this.hub.state.write(new Map([[KEY, settings]]));
    this.events.emit('saved');
  }
}

const statusOf = ({ remote, everyMs, pushed }: Settings): BackupStatus => ({
  remote: remote === undefined ? null : shownRemote(remote),
  everySeconds: everyMs ? everyMs / 1000 : null,
  commit: pushed?.commit ?? null,
});
