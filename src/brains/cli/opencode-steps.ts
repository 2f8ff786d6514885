import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { BrainFailure, cutOff, tooManySteps } from '../failure.ts';
import type { Run } from './run.ts';

/** Its own first pause is shorter, so a longer one is the server's `Retry-After`. */
const OWN_PAUSE_SECONDS = 5;
const GRACE_MS = 2000;

interface Event {
  type: string;
  properties?: {
    info?: { id: string; role?: string };
    part?: { type: string; messageID: string; reason?: string };
    status?: { type: string; next: number; message: string };
  };
}

/**
 * Follows OpenCode's requests to its model, each of which is one assistant message. Left alone, it would sit out
 * any rate limit, and ask again for ever after a stream with no finish event. It has no setting against either.
 */
export class Steps {
  private readonly begun = new Set<string>();
  private readonly withCalls = new Set<string>();
  private readonly changes = new EventEmitter();
  private failure: BrainFailure | undefined;

  constructor(private readonly run: Run) {}

  /** Resolves once the server is sending its events, so that none is missed. */
  async watch(response: Response, abort: () => Promise<unknown>): Promise<void> {
    const listening = once(this.changes, 'change');
    void this.firstFailure(response).then(async (failure) => {
      this.failure = failure;
      this.changes.emit('change');
      await abort().catch(() => {});
      // The prompt normally ends first, after the text that was still on its way.
      await delay(GRACE_MS, undefined, { ref: false });
      this.run.fail(failure);
    });
    await listening;
    this.throwIfStopped();
  }

  /** Text comes over ACP and could overtake the news that the request before it was cut off. */
  async shows(messageId: string): Promise<boolean> {
    while (!this.begun.has(messageId) && !this.failure) await once(this.changes, 'change');
    return this.begun.has(messageId);
  }

  throwIfStopped(): void {
    if (this.failure) throw this.failure;
  }

  private async firstFailure({ body }: Response): Promise<BrainFailure> {
    try {
      const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { data } of events ?? []) {
        const failure = this.read(JSON.parse(data));
        if (failure) return failure;
        this.changes.emit('change');
      }
    } catch {
      // A stream that breaks is no different from one that ends.
    }
    // If it has crashed, that is reported meanwhile.
    await delay(GRACE_MS, undefined, { ref: false });
    return new BrainFailure('brain-bad-stream', 'stopped reporting its steps. Check that it is up to date.');
  }

  private read({ type, properties: { info, part, status } = {} }: Event): BrainFailure | undefined {
    if (type === 'message.updated' && info?.role === 'assistant') this.begun.add(info.id);
    if (this.begun.size > this.run.mostCalls + 1) return tooManySteps(this.run.mostCalls);
    if (part?.type === 'tool') this.withCalls.add(part.messageID);
    if (part?.type === 'step-finish' && part.reason === 'unknown' && !this.withCalls.has(part.messageID))
      return cutOff();
    if (status?.type !== 'retry') return undefined;
    const seconds = Math.ceil((status.next - Date.now()) / 1000);
    const { explain } = this.run;
    return seconds > OWN_PAUSE_SECONDS
      ? explain.refusal(status.message, 429, seconds)
      : explain.refusal(status.message);
  }
}
