import { codeOf, messageOf } from '../../engine/errors.ts';
import type { Connection } from '../connection.ts';
import { BrainFailure, cutOff, quote } from '../failure.ts';
import { explainRefusal } from './refusal.ts';

const MAX_STREAM_BYTES = 64 * 1024 * 1024;
const HEAD_CHARACTERS = 16 * 1024;

/**
 * One request to a model server, watched byte by byte. The SDK only ever sees a stream that ends cleanly;
 * what went wrong underneath is kept in `failure`, so it does not depend on how each provider wraps errors.
 */
export class Exchange {
  failure: BrainFailure | undefined;
  private head = '';
  private readonly closer = new AbortController();

  constructor(
    private readonly connection: Connection,
    private readonly model: string,
  ) {}

  readonly fetch: typeof fetch = async (_url, init) => {
    const response = await this.send(init);
    const body = this.watch(response);
    if (response.ok) return new Response(body, { headers: response.headers });

    for await (const _ of body) if (this.head.length >= HEAD_CHARACTERS) break;
    const refusal = { status: response.status, headers: response.headers, body: jsonOrText(this.head) };
    this.failure = explainRefusal(refusal, this.connection, this.model);
    throw this.failure;
  };

  /** Whether the body was something other than server-sent events, such as a web page. */
  get isRubbish(): boolean {
    return this.head.trim() !== '' && !/^(data|event|id|retry)?:/m.test(this.head);
  }

  close(): void {
    this.closer.abort();
  }

  badStream(): BrainFailure {
    return new BrainFailure(
      'brain-bad-stream',
      `got something other than a model's stream from ${this.origin}. Check its --url and --kind. ` +
        `The answer began: ${quote(this.head, this.connection.key)}`,
    );
  }

  cutOff(): BrainFailure {
    return cutOff(this.origin);
  }

  private get origin(): string {
    return this.connection.endpoint.origin;
  }

  private async send(init: RequestInit | undefined): Promise<Response> {
    const { endpoint, key } = this.connection;
    try {
      // fetch drops Authorization on a redirect to another origin, but would pass x-api-key on.
      return await this.inTime(fetch(endpoint, { ...init, redirect: 'manual', signal: this.closer.signal }));
    } catch (error) {
      const cause = causeOf(error);
      this.failure ??= ['UND_ERR_SOCKET', 'ECONNRESET'].includes(codeOf(cause) ?? '')
        ? this.cutOff()
        : new BrainFailure(
            'brain-unreachable',
            `cannot reach ${this.origin} (${quote(codeOf(cause) ?? messageOf(cause), key)}). ` +
              'Check that the server is running, the URL is right and the network is up.',
          );
      throw this.failure;
    }
  }

  private watch(response: Response): ReadableStream<Uint8Array> {
    const reader = response.body?.getReader();
    const decoder = new TextDecoder();
    let bytes = 0;
    const next = async (): Promise<Uint8Array | undefined> => {
      const chunk: Uint8Array | undefined = reader && (await this.inTime(reader.read())).value;
      if (!chunk) return undefined;
      if (this.head.length < HEAD_CHARACTERS) this.head += decoder.decode(chunk, { stream: true });
      bytes += chunk.length;
      if (bytes <= MAX_STREAM_BYTES) return chunk;
      this.failure ??= new BrainFailure(
        'brain-output-limit',
        'was stopped after 64 MB of one reply. Try again, or use another model.',
      );
      return undefined;
    };
    let cancelled = false;
    return new ReadableStream({
      pull: async (out) => {
        const chunk = await next().catch(() => {
          this.failure ??= this.cutOff();
        });
        if (cancelled) return;
        if (chunk) out.enqueue(chunk);
        else out.close();
      },
      cancel: () => {
        cancelled = true;
      },
    });
  }

  /** The clock runs only while waiting on the server, so slow tools and slow readers do not count. */
  private async inTime<T>(waiting: Promise<T>): Promise<T> {
    const stall = () => {
      this.failure ??= new BrainFailure(
        'brain-stalled',
        `heard nothing from ${this.origin} for ${this.connection.timeout} s. ` +
          'Try again, or if the model is just slow, add the brain again with a longer --timeout.',
      );
      this.close();
    };
    const timer = setTimeout(stall, this.connection.timeout * 1000);
    try {
      return await waiting;
    } catch (error) {
      // Node's own limit equals the longest timeout allowed, so it can win the race.
      if (/^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(codeOf(causeOf(error)) ?? '')) stall();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

function causeOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? error.cause : error;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
