import { setTimeout as sleep } from 'node:timers/promises';
import { Serial } from '../../engine/changes/serial.ts';
import { codeOf, messageOf } from '../../engine/errors.ts';
import type { Content } from '../../engine/files/content.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import type { Piece } from '../../engine/history/mirror/pieces.ts';
import type { Endpoint } from '../api-client.ts';
import type { HostLink } from '../host-link.ts';
import type { Hub } from '../hub.ts';
import { fromWire, Head, isAway, post, Shared, toWire, WirePiece, within } from './host-calls.ts';

const LOOK_AGAIN_MS = 250;
const LAST_RETRY_MS = 60_000;
const FILES_WAIT_MS = 60_000;
const NO_SYNC = ['unauthorized', 'host-unreachable', 'host-paused', 'ABORT_ERR'];

type Signals = readonly AbortSignal[];

/** Keeps a replica's git history up with its host's. */
export class Mirroring {
  private readonly lane = new Serial();
  private readonly tipAtOpen: string | undefined;
  private sharedAtOpen: Promise<string | undefined> | undefined;
  /** The host's tip that the branch was last moved to. */
  private followed: string | undefined;
  private lastError: string | undefined;

  constructor(
    private readonly hub: Hub,
    private readonly link: HostLink,
    private readonly host: Endpoint & { device: string },
  ) {
    this.tipAtOpen = hub.history.head().tip;
  }

  /**
   * The file in the last commit that both sides had when the hub opened. The branch's own tip would not do as
   * a merge base: edits in commits that the host never saw would look like no edits at all.
   */
  async sharedVersion(path: string): Promise<Content | undefined> {
    const commit = await this.shared();
    return commit ? this.hub.history.mirror.fileIn(commit, path) : undefined;
  }

  /** Has the host commit what is pending, and follows it. A failure is only told, since the files are safe. */
  async catchUp(signal: AbortSignal): Promise<void> {
    await this.follow({ commit: true }, [this.hub.closed, signal]).catch((error) => this.report(error));
  }

  /** Follows each commit until the hub closes. In between, one request waits on the host. */
  async keepUp(): Promise<void> {
    const { closed, history } = this.hub;
    for (let failures = 0; !closed.aborted; ) {
      try {
        const ready = this.link.connected && !history.pauseReason();
        const moved = ready && (await this.follow({ after: this.followed }, [closed]));
        failures = 0;
        if (moved) continue;
      } catch (error) {
        this.report(error);
        failures++;
      }
      const wait = Math.min(LOOK_AGAIN_MS * 2 ** failures, LAST_RETRY_MS);
      await sleep(wait, undefined, { signal: closed }).catch(() => {});
    }
  }

  idle(): Promise<void> {
    return this.lane.run(() => {});
  }

  /** Whether the branch has moved. */
  private async follow(question: { commit?: boolean; after?: string }, signals: Signals): Promise<boolean> {
    const { followed } = this;
    const news = await this.ask(question, signals);
    if (news.tip === this.followed || !news.tip) return false;
    return this.lane.run(async () => {
      const { device, history } = this.hub;
      if (history.pauseReason()) return false;
      const wasHost = device.data.host?.device === device.id;
      if (wasHost) await this.handOver(signals);
      // A late answer must not move the branch back, and a hand-over has moved the host's on.
      const isCurrent = followed === this.followed && !wasHost;
      const { tip, term, ...head } = isCurrent ? news : await this.ask({}, signals);
      if (!tip) return false;
      await this.filesInStep(signals);
      this.rememberTerm(term);
      const pieces = (known: string[]) => this.pieces(tip, known, signals);
      await history.mirror.fetch({ ...head, tip }, await this.shared(), pieces);
      if (!(await history.mirror.moveTo(tip))) return false;
      [this.followed, this.lastError] = [tip, undefined];
      return true;
    });
  }

  /** A commit serves as a merge base later, so neither side may have it before its files have. */
  private filesInStep(signals: Signals): Promise<void> {
    return within(FILES_WAIT_MS, signals, (signal) => this.link.sync(signal));
  }

  /** Gives the new host the commits that this device made as the old one. Another team's history stays here. */
  private async handOver(signals: Signals): Promise<void> {
    const { exchange } = this.hub.history;
    const { tip } = this.hub.history.head();
    const shared = await this.shared();
    if (!tip || !shared || tip === shared) return;
    await this.filesInStep(signals);
    let index = 0;
    for await (const piece of exchange.send(tip, [shared])) {
      const input = { ...exchange.shipment(tip), index: index++, ...toWire(piece) };
      await post(this.host, 'mirror/hand-over', input, signals);
    }
  }

  private rememberTerm(term: number): void {
    const { device } = this.hub;
    const known = device.data.host;
    if (known?.device === this.host.device && known.term >= term) return;
    device.update({ host: { device: this.host.device, term: Math.max(term, known?.term ?? 0) } });
  }

  private async shared(): Promise<string | undefined> {
    if (!this.tipAtOpen) return undefined;
    const ask = async (commits: string[]) =>
      Shared.parse(await post(this.host, 'mirror/shared', { commits }, [this.hub.closed])).commit;
    this.sharedAtOpen ??= this.hub.history.exchange.lastShared(this.tipAtOpen, ask).catch((error) => {
      this.sharedAtOpen = undefined;
      throw error;
    });
    return this.sharedAtOpen;
  }

  private async ask(question: Record<string, unknown>, signals: Signals): Promise<Head> {
    return Head.parse(await post(this.host, 'mirror/head', question, signals));
  }

  private async *pieces(tip: string, known: string[], signals: Signals): AsyncGenerator<Piece> {
    for (let index = 0, last = false; !last; index++) {
      const piece = WirePiece.parse(await post(this.host, 'mirror/fetch', { tip, known, index }, signals));
      last = piece.last;
      yield fromWire(piece);
    }
  }

  private report(error: unknown): void {
    // `status` tells of these already.
    if (isAway(error) || NO_SYNC.includes(codeOf(error) ?? '')) return;
    const message = messageOf(diskError('write in', '.git', error));
    if (message !== this.lastError) this.hub.options.warn(`History here is behind the host's. ${message}`);
    this.lastError = message;
  }
}
