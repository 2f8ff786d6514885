import { codeOf, messageOf } from '../../engine/errors.ts';
import { keepTime } from '../../team/schedules/keep-time.ts';
import { sourceOf, wakingsInOutbox } from '../../team/watches/fire.ts';
import { secondsIn } from '../../team/watches/interval.ts';
import { conditionOf, everyOf, kindOf, type Watch } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { BY_HUB, type Checked, check, checkAtRest } from './check.ts';
import { PROGRESS, type Progress, rightsOf } from './progress.ts';
import { tellOfFaults, tidy } from './tidy.ts';

/** Saves are one burst until they stop for `quiet`, or have gone on for `longest`. */
const BURST_MS = { quiet: 2000, longest: 60_000 };
/** Looks start so far apart, which spreads them for good. */
const GAP_MS = 100;
const AT_ONCE = 8;
const AGAIN_MS = { busy: 500, unsettled: 2000, failed: 10_000, troubled: 300_000 };
/** A file that is being typed is often broken for a moment. */
const GRACE_MS = 3000;
const NEVER = Number.POSITIVE_INFINITY;

/** In a serving host: checks each watch when it is due. */
export class Keeper {
  private live: Watch[] = [];
  private isStale = true;
  /** Counts the changes to watches, agents and approvals. */
  private version = 0;
  private tellAt = NEVER;
  private nextLook = 0;
  private rouse = (): void => {};
  private readonly last = new Map<string, Pick<Checked, 'progress' | 'isUnsettled'>>();
  /** The version at which a watch lacked a yes. Until the next, a check would find the same. */
  private readonly lacking = new Map<string, number>();
  private readonly heldUntil = new Map<string, number>();
  private readonly checking = new Map<string, Promise<void>>();

  constructor(private readonly hub: Hub) {}

  async run(): Promise<void> {
    const { team, site, state, history, halted, changedFiles } = this.hub;
    const reconsider = () => {
      this.isStale = true;
      this.version++;
      this.rouse();
    };
    const stops = [
      site.approvals.subscribe(reconsider),
      history.onResume(reconsider),
      team.views.collection('watches').subscribe(reconsider),
    ];
    // Many files that come at once reach the views later, and the views say nothing of a file that breaks.
    team.queue.addFollower({
      follow({ files }, batch) {
        if (files.some(({ path }) => /^(watches\/|agents\/|channels\/[^/]+$|settings\.json$)/i.test(path)))
          batch.onStored(reconsider);
      },
    });
    if (changedFiles) changedFiles.onChange = () => this.rouse();
    for (const [id, progress] of await state.entries<Progress>(PROGRESS)) this.last.set(id, { progress });

    const timer = keepTime(
      () => this.round(),
      halted,
      (error) => this.failed('Watches wait.', error),
    );
    this.rouse = timer.nudge;
    await timer.ended;
    for (const stop of stops) stop();
    await Promise.all(this.checking.values());
  }

  /** Starts what is due, and returns when to come back. */
  private async round(): Promise<number> {
    const { hub } = this;
    if (hub.history.pauseReason() || hub.history.gitIsWorking()) return NEVER;
    if (this.isStale || this.tellAt <= Date.now()) await this.review();
    let next = this.tellAt;
    const queue = this.live
      .map((watch) => ({ watch, due: this.dueOf(watch) }))
      .sort((a, b) => a.due - b.due || 0);
    for (const { watch, due } of queue) {
      const [now, isLook] = [Date.now(), kindOf(watch) !== 'files'];
      const start = isLook ? Math.max(due, Math.min(this.nextLook, now + GAP_MS)) : due;
      if (start > now) next = Math.min(next, start);
      else if (this.isBusy(watch)) next = Math.min(next, now + AGAIN_MS.busy);
      else if (!hub.halted.aborted && (!isLook || this.checking.size < AT_ONCE)) {
        if (isLook) this.nextLook = now + GAP_MS;
        this.checking.set(watch.id, this.check(watch));
      }
    }
    return next;
  }

  private async review(): Promise<void> {
    const { hub, isStale } = this;
    this.isStale = false;
    try {
      await hub.team.queue.change(BY_HUB, async (draft) => {
        checkAtRest(hub);
        this.live = await tidy(hub, draft);
        if (!isStale) await tellOfFaults(hub, draft);
      });
    } catch (error) {
      this.isStale = true;
      throw error;
    }
    this.tellAt = isStale ? Date.now() + GRACE_MS : NEVER;
    for (const id of this.last.keys()) if (!this.live.some((watch) => watch.id === id)) this.last.delete(id);
  }

  private dueOf(watch: Watch): number {
    const { id } = watch;
    const kind = kindOf(watch);
    if (kind === 'webhook' || this.checking.has(id) || this.lacking.get(id) === this.version) return NEVER;
    const known = this.last.get(id);
    const holds =
      known?.progress.condition === conditionOf(watch) && known.progress.rights === rightsOf(watch);
    const { progress = {}, isUnsettled = false } = holds ? known : {};
    const every = secondsIn(everyOf(watch)) * 1000;
    // A time that lies ahead comes from a clock that has been put back.
    const after = (time = 0, wait = 0) => (time > Date.now() ? 0 : time + wait);
    const held = this.heldUntil.get(id) ?? 0;
    if (kind !== 'files') {
      const sooner = isUnsettled ? AGAIN_MS.unsettled : progress.trouble ? AGAIN_MS.troubled : every;
      return Math.max(held, after(progress.checked, Math.min(every, sooner)));
    }
    const burst = this.hub.changedFiles?.bursts.get(id);
    if (!burst) return NEVER;
    const over = Math.min(after(burst.last, BURST_MS.quiet), after(burst.first, BURST_MS.longest));
    return Math.max(held, over, after(progress.fired, every));
  }

  /** While its last waking waits or runs, what happens meanwhile gathers for the next. */
  private isBusy(watch: Watch): boolean {
    const isRunning = this.hub.working.some(({ first }) => first.letter.background === sourceOf(watch));
    return isRunning || wakingsInOutbox(this.hub.team, watch).length > 0;
  }

  private async check(watch: Watch): Promise<void> {
    const [{ id }, { version }] = [watch, this];
    try {
      const checked = await check(this.hub, watch);
      this.last.set(id, checked);
      if (checked.lacksYes) this.lacking.set(id, version);
      this.heldUntil.delete(id);
      this.isStale ||= checked.isOutdated || (checked.hasFired && watch.once === true);
    } catch (error) {
      this.heldUntil.set(id, this.failed(`The watch ${id} will be checked again.`, error));
    }
    this.checking.delete(id);
    this.rouse();
  }

  /** Returns when to try again. */
  private failed(lead: string, error: unknown): number {
    if (['closing', 'history-paused'].includes(codeOf(error) ?? '')) return Date.now() + AGAIN_MS.busy;
    this.hub.options.warn(`${lead} ${messageOf(error)}`);
    return Date.now() + AGAIN_MS.failed;
  }
}
