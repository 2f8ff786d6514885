import { setMaxListeners } from 'node:events';
import type { EmbeddingSettings } from '../../device/device.ts';
import { messageOf } from '../../engine/errors.ts';
import { BATCH, Embedder } from '../../team/memory/embeddings/embedder.ts';
import type { Vector } from '../../team/memory/embeddings/vector.ts';
import { VectorCache } from '../../team/memory/embeddings/vector-cache.ts';
import type { Hub } from '../hub.ts';
import { connectionFor } from './embedding-connection.ts';

const FIRST_REST_MS = 1000;
const LONGEST_REST_MS = 60_000;
const SLOW = 'The embedding server did not answer in time.';
const MEANWHILE = 'Meanwhile facts are found by their words alone.';

/** One endpoint in one hub: when it is asked, how long it is waited for, and what the user is told. */
export class Embeddings {
  readonly cache: VectorCache;
  /** Why the last request failed. */
  problem: string | undefined;
  private readonly embedder: Embedder;
  private readonly closing = new AbortController();
  private news: string[] = [];
  private failures = 0;
  private restsUntil = 0;
  /** The questions that are no longer waited for. They go on, since a server may be loading its model. */
  private overdue = 0;
  private keeping: Promise<void> | undefined;
  private retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly hub: Hub,
    readonly settings: EmbeddingSettings,
  ) {
    const { signal } = this.closing;
    setMaxListeners(0, signal);
    const model = `${settings.url} ${settings.model}`;
    this.cache = new VectorCache(hub.team.views.collection('facts'), hub.state, model);
    this.embedder = new Embedder(this.cache, {
      connection: () => connectionFor(hub, settings),
      secrets: () => hub.secrets.values(),
      signal,
      onNewDimensions: (before, now) => {
        this.news = [
          `The embedding server's vectors have ${now} dimensions, not ${before}, so all are made again.`,
        ];
        if (this.isServing) hub.options.warn(this.news.join());
      },
    });
    hub.halted.addEventListener('abort', () => this.close(), { signal });
    if (hub.halted.aborted) this.close();
  }

  /** Waits `waitMs` at most, and not at all for a server that has just failed. */
  async vectorFor(text: string, waitMs: number): Promise<{ vector: Vector | undefined; warnings: string[] }> {
    await this.cache.refresh();
    const vector =
      this.overdue > 0 || Date.now() < this.restsUntil ? undefined : await this.ask(text, waitMs);
    const warnings = this.news.splice(0);
    if (!vector) warnings.push(`${this.problem ?? SLOW} ${MEANWHILE}`);
    else if (!this.isServing && this.cache.pending.size > 0)
      warnings.push(
        'Some facts have no vector yet, and are found by their words alone. Run `crewfold memory embed`.',
      );
    return { vector, warnings };
  }

  /** Rejects with the cause, if the server fails. */
  async catchUp(signal: AbortSignal, onProgress: (left: number) => void): Promise<void> {
    await this.cache.refresh();
    await this.watched(this.embedder.check().then(() => this.embedder.catchUp(signal, onProgress)));
    this.recover();
  }

  /** In the background, and again after a rest if it fails. Never rejects. */
  keepUp(): Promise<void> {
    if (this.retry || this.closing.signal.aborted) return Promise.resolve();
    const again = () => {
      this.retry = undefined;
      void this.keepUp().then(() => this.retry || this.recover());
    };
    this.keeping ??= this.watched(this.embedder.catchUp(this.closing.signal))
      .catch(() => {
        if (this.isServing) this.retry = setTimeout(again, this.restsUntil - Date.now()).unref();
      })
      .finally(() => {
        this.keeping = undefined;
      });
    return this.keeping;
  }

  close(): void {
    this.closing.abort();
    this.cache.close();
    clearTimeout(this.retry);
  }

  private get isServing(): boolean {
    return this.hub.options.mode === 'serve';
  }

  private async ask(text: string, waitMs: number): Promise<Vector | undefined> {
    // Before the clock starts, so that loading code does not count against the server.
    const safe = await this.embedder.withoutSecrets(text);
    const asked = this.watched(this.embedder.question(safe)).catch(() => undefined);
    let timer: NodeJS.Timeout | undefined;
    const due = new Promise<'due'>((resolve) => {
      timer = setTimeout(resolve, waitMs, 'due');
    });
    const vector = await Promise.race([asked, due]);
    if (vector === 'due') {
      this.note(SLOW);
      this.overdue++;
      void asked.then(() => this.overdue--);
    } else if (vector) {
      if (!this.retry) this.recover();
      // What was remembered a moment ago should be found, with no hub running too.
      if (this.cache.pending.size <= BATCH) await Promise.race([this.keepUp(), due]);
      else if (this.isServing) void this.keepUp();
    }
    clearTimeout(timer);
    return vector === 'due' ? undefined : vector;
  }

  private async watched<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.restsUntil = Date.now() + Math.min(FIRST_REST_MS * 2 ** this.failures++, LONGEST_REST_MS);
      this.note(messageOf(error));
      throw error;
    }
  }

  private recover(): void {
    [this.problem, this.failures, this.restsUntil] = [undefined, 0, 0];
  }

  private note(problem: string): void {
    if (this.isServing && !this.problem && !this.closing.signal.aborted)
      this.hub.options.warn(`${problem} ${MEANWHILE}`);
    this.problem = problem;
  }
}
