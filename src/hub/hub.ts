import { setMaxListeners } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Brains } from '../brains/brains.ts';
import type { Environment } from '../brains/settings.ts';
import type { Device } from '../device/device.ts';
import type { Location } from '../device/location.ts';
import { CrewfoldError, messageOf } from '../engine/errors.ts';
import { DiskStore } from '../engine/files/disk-store.ts';
import type { History } from '../engine/history/history.ts';
import { openFolder } from '../engine/open-folder.ts';
import type { Cache } from '../engine/state/cache.ts';
import type { StateStore } from '../engine/state/state-store.ts';
import type { SyncHost } from '../engine/sync/host/sync-host.ts';
import type { Tracking } from '../engine/sync/replica/tracking.ts';
import { sweepSetUpChats } from '../team/bots/set-up-chat.ts';
import { CardKeeper } from '../team/cards/keeper.ts';
import { FOLDERS, isRecord } from '../team/layout.ts';
import { SETTINGS_PATH } from '../team/settings/settings.ts';
import { hostNamedIn, setUp } from '../team/setup/set-up.ts';
import { type Team, teamCollections } from '../team/team.ts';
import { Runs } from '../team/turns/runs.ts';
import { shelveMissed } from '../team/turns/shelving.ts';
import { ChangedFiles } from '../team/watches/changed-files.ts';
import { Approvals } from '../workbench/approvals.ts';
import type { Site } from '../workbench/workbench.ts';
import { noteApprovals } from './approval-notes.ts';
import type { Backups } from './history/backups.ts';
import type { Mirroring } from './history/mirroring.ts';
import type { HostLink } from './host-link.ts';
import { machinesOf } from './machines/machines.ts';
import { type Claim, forgetReplica, hostAfter, type Role } from './role.ts';
import { Secrets } from './secrets.ts';
import { startTasks } from './tasks.ts';
import { startTurns, type Turns } from './turns.ts';
import { withholdSecrets } from './vault/withhold-secrets.ts';

export interface HubOptions {
  location: Location;
  /** `read` writes nothing in the folder; `serve` also watches it and keeps it in sync. */
  mode: 'read' | 'write' | 'serve';
  env: Environment;
  claim?: Claim;
  /** With `read`: the only paths that it sees. */
  only?: readonly string[] | undefined;
  /** Ends running turns, and starts no more. */
  stopping?: AbortSignal;
  onProgress?: (filesRead: number, files: number) => void;
  /** Trouble in work that nobody is waiting for. */
  warn(message: string): void;
}

const pauseFor = (history: History) => ({
  reason: () => history.pauseReason(),
  isBrief: () => history.gitIsWorking(),
});

/** One open data folder, in the role that this device has for it. */
export class Hub {
  /** Set on a replica. */
  link: HostLink | undefined;
  /** Set on a replica, unless it is open for reading. */
  mirroring: Mirroring | undefined;
  /** Set on the host, once it delivers its outbox. */
  startedTurns: Turns | undefined;
  /** Set on the host. */
  changedFiles: ChangedFiles | undefined;
  readonly runs: Runs;
  readonly brains: Brains;
  readonly site: Site;
  readonly machines: ReturnType<typeof machinesOf>;
  /** Set on the host, once it runs tasks. */
  startedTasks: ReturnType<typeof startTasks> | undefined;
  private readonly halting = new AbortController();
  private readonly chores: Promise<void>[] = [];
  private readonly closing = new AbortController();
  private stopNoting: (() => Promise<void>) | undefined;
  private cards: CardKeeper | undefined;
  private sharing: Promise<SyncHost> | undefined;
  private backingUp: Promise<Backups> | undefined;

  private constructor(
    readonly options: HubOptions,
    readonly device: Device,
    readonly state: StateStore,
    readonly role: Role,
    readonly team: Team,
    readonly secrets: Secrets,
    private readonly hasHost: boolean,
  ) {
    setMaxListeners(0, this.closed, this.halted);
    this.runs = new Runs(team, device.id, state);
    this.brains = new Brains({
      configured: () => device.data.brains,
      env: options.env,
      secret: (name) => this.secrets.get(name),
      folder: join(options.location.state, 'brains'),
    });
    const { root, state: stateFolder } = options.location;
    this.site = {
      ...{ env: options.env, data: root, state: stateFolder },
      // Not in device state, which can be deleted without losing content.
      scratch: `${root}.task-folders`,
      approvals: new Approvals({
        read: () => device.data.approvals,
        write: (approvals) => device.update({ approvals }),
      }),
      secret: (name) => this.secrets.get(name),
    };
    this.machines = machinesOf(this);
    options.stopping?.addEventListener('abort', () => this.halting.abort(), { signal: this.closed });
  }

  static async open(
    options: HubOptions,
    device: Device,
    state: { store: StateStore; cache: Cache },
  ): Promise<Hub> {
    const { location, mode, claim } = options;
    const named = hostNamedIn(await new DiskStore(location.root).read(SETTINGS_PATH));
    const before = device.data.host ?? named;
    const host = hostAfter(device, named, claim);
    const link = claim === 'take' ? undefined : device.data.link;
    const role = link ? 'replica' : host?.device === device.id ? 'host' : 'copy';
    const hadRepository = existsSync(join(location.root, '.git'));
    const commits = role === 'host' && mode !== 'read';
    const onError = (error: unknown) => options.warn(messageOf(error));

    const secrets = new Secrets(location.state, role === 'replica');
    let tracking: Tracking | undefined;
    let changedFiles: ChangedFiles | undefined;
    const team = await openFolder(location.root, {
      collections: teamCollections,
      state: { ...state, folder: location.state },
      watch: mode === 'serve',
      readOnly: mode === 'read',
      only: options.only,
      keptFolders: FOLDERS,
      history: (role !== 'copy' || hadRepository) && {
        device: device.id,
        commits,
        mirrors: link && (mode === 'read' ? 'read' : 'write'),
        isRecord,
        isOnePiece: (path) => teamCollections.facts.matches(path),
        onError,
      },
      onProgress: options.onProgress,
      withhold: withholdSecrets(secrets),
      async beforeScan(_queue, shared) {
        if (host && role === 'host') changedFiles = await ChangedFiles.open(shared, state.store, host.term);
        if (!link) return;
        const { Tracking } = await import('../engine/sync/replica/tracking.ts');
        tracking = await Tracking.open(shared, state.store);
      },
    });
    const hub = new Hub(options, device, state.store, role, team, secrets, host !== undefined);
    hub.changedFiles = changedFiles;
    changedFiles?.attach(hub);
    try {
      if (host && host !== before) {
        for (const folder of FOLDERS)
          if (!existsSync(join(location.root, folder))) mkdirSync(join(location.root, folder));
        await setUp(team, host, { newRepository: !hadRepository });
        if (host.term > 1) await (await import('./schedules.ts')).takeOverSchedules(hub);
        if (host.term > 1) await shelveMissed(hub);
        await team.history?.commitPending();
      }
      if (commits && device.data.link) secrets.oweNothing();
      if (commits && host !== device.data.host)
        device.update({ host, link, formerHost: device.data.link ?? device.data.formerHost });
      if (commits) await forgetReplica(state.store);
      if (commits) hub.cards = new CardKeeper(hub, hub.history, options.warn);
      await hub.cards?.catchUp();
      if (role !== 'copy' && mode !== 'read') hub.stopNoting = noteApprovals(hub);
      if (link && tracking)
        hub.link = new (await import('./host-link.ts')).HostLink(team.shared, tracking, link);
      if (link && hub.link) secrets.sendOver(hub.link, link, hub.closed);
      if (tracking) await hub.mirrorFor(tracking);
      if (mode === 'serve') hub.link?.connect();
      if (mode === 'serve') await hub.sync();
      if (mode === 'serve') await hub.startChores();
      return hub;
    } catch (error) {
      await hub.close();
      throw error;
    }
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** Aborted a little before `closed`: turns end, and no more start. */
  get halted(): AbortSignal {
    return this.halting.signal;
  }

  /** Why this folder runs no turns and makes no commits, if it is a copy. */
  get idleReason(): string | undefined {
    if (this.role !== 'copy') return undefined;
    return this.hasHost
      ? 'This folder is a copy: another device is its host, so it runs no turns and makes no commits. ' +
          'Run `crewfold host take` to make this device the host, or `crewfold join` to sync with that one.'
      : 'This folder has no team yet. Run `crewfold init`.';
  }

  /** This device's side of sync, if it has been paired. */
  async sync(): Promise<HostLink | SyncHost | undefined> {
    return this.role === 'host' && this.device.data.replicas.length > 0 ? this.syncHost() : this.link;
  }

  /** Why sync is waiting; and turns and commits too, if git is the cause. */
  async pauseReason(): Promise<string | undefined> {
    return (
      (this.role === 'copy' ? undefined : this.history.pauseReason()) ?? (await this.sync())?.pauseReason
    );
  }

  get history(): History {
    if (this.team.history) return this.team.history;
    throw this.notHost();
  }

  get turns(): Turns {
    this.requireHost();
    this.startedTurns ??= startTurns(this);
    return this.startedTurns;
  }

  get tasks() {
    this.requireHost();
    this.startedTasks ??= startTasks(this);
    return this.startedTasks;
  }

  /** With no hub running: answers what waits in the outbox, and all that follows from it. */
  async finishWork(): Promise<void> {
    await this.turns.dispatcher.idle();
    await this.idle();
  }

  /** Resolves when no turn or task is under way. Each can start the other. */
  async idle(): Promise<void> {
    for (let seen = -1; seen !== this.runs.recorded; ) {
      seen = this.runs.recorded;
      await this.startedTurns?.dispatcher.idle();
      await this.startedTasks?.idle();
    }
  }

  /** The turns under way. */
  get working() {
    return [...(this.startedTurns?.dispatcher.running ?? [])];
  }

  requireHost(): void {
    if (this.role !== 'host') throw this.notHost();
  }

  /** Started on first use, so that a folder with no replicas keeps no catalog. */
  syncHost(): Promise<SyncHost> {
    this.requireHost();
    const { history, state, team, device } = this;
    const holds = (hash: string) => history.holds(hash);
    const pause = pauseFor(history);
    this.sharing ??= import('../engine/sync/host/sync-host.ts')
      .then(({ SyncHost }) => SyncHost.open({ queue: team.shared, state, device: device.id, pause, holds }))
      .catch((error) => {
        this.sharing = undefined;
        throw error;
      });
    return this.sharing;
  }

  backups(): Promise<Backups> {
    this.requireHost();
    this.backingUp ??= import('./history/backups.ts').then(({ Backups }) => new Backups(this));
    return this.backingUp;
  }

  async isConnected(replica: string): Promise<boolean> {
    return (await this.sharing)?.isConnected(replica) ?? false;
  }

  async close(): Promise<void> {
    this.halting.abort();
    await this.idle();
    await this.cards?.close();
    this.closing.abort();
    await Promise.all(this.chores);
    await this.stopNoting?.();
    await this.mirroring?.idle();
    await this.link?.close();
    await (await this.sharing)?.close();
    await this.team.close();
  }

  private async mirrorFor(tracking: Tracking): Promise<void> {
    const { link, device, options } = this;
    tracking.pause = pauseFor(this.history);
    if (!link || !device.data.link || options.mode === 'read') return;
    const { Mirroring } = await import('./history/mirroring.ts');
    const mirroring = new Mirroring(this, link, device.data.link);
    tracking.lastCommitted = (path) => mirroring.sharedVersion(path);
    this.mirroring = mirroring;
  }

  /** What a serving hub does unasked, until it closes. */
  private async startChores(): Promise<void> {
    const start = (chore: Promise<void>) =>
      this.chores.push(chore.catch((error) => this.options.warn(messageOf(error))));
    if (this.mirroring) start(this.mirroring.keepUp());
    if (this.role === 'replica') start((await import('./machines/offering.ts')).keepOffering(this));
    start((await import('./memory/embedding.ts')).keepEmbeddings(this));
    if (this.role !== 'host') return;
    start((await import('./memory/tidying.ts')).keepTidy(this));
    start(this.turns.dispatcher.idle());
    start(this.tasks.idle());
    start((await import('./schedules.ts')).keepSchedules(this));
    start((await import('./watches.ts')).keepWatches(this));
    if (!this.history.pauseReason()) start(sweepSetUpChats(this.team, Date.now()));
    start((await this.backups()).keepUp());
    if (this.device.data.formerHost) start((await import('./history/former-host.ts')).tellFormerHost(this));
  }

  private notHost(): CrewfoldError {
    return new CrewfoldError('unavailable', 'not-host', this.idleReason ?? 'Only the host can do this.');
  }
}
