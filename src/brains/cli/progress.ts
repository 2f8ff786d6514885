import type { BrainEvent } from '../brain.ts';
import { tooManySteps } from '../failure.ts';
import { ReplyText } from '../reply-text.ts';
import type { Call, ToolResult } from '../tools.ts';

const MAX_CALLS = 100;
/** How long a call waits for a CLI that does not mention it. */
const MENTION_MS = 1000;

export type Report =
  | Extract<BrainEvent, { type: 'text' | 'outside' }>
  | { type: 'call'; call: Call; answer(result: ToolResult): void }
  | { type: 'alive' | 'finished' }
  | { type: 'failed'; error: unknown };

/** What a CLI has done, in order, from its output and from its calls to the hub's tools. */
export class Progress {
  readonly reply = new ReplyText();
  /** As the CLI tells them. */
  readonly facts: Partial<Omit<Extract<BrainEvent, { type: 'done' }>, 'type'>> = {};
  mostCalls = MAX_CALLS;
  private readonly reports: Report[] = [];
  private wake = () => {};
  private readonly unmentioned = new Set<() => void>();
  private mentions = 0;
  private calls = 0;

  get usedTools(): boolean {
    return this.calls > 0;
  }

  text(piece: string): void {
    const text = this.reply.add(piece);
    if (text) this.add({ type: 'text', text });
  }

  outside(): void {
    this.add({ type: 'outside' });
  }

  tokens(input = 0, output = 0): void {
    this.facts.inputTokens = (this.facts.inputTokens ?? 0) + input;
    this.facts.outputTokens = (this.facts.outputTokens ?? 0) + output;
  }

  /** The CLI says that its model has called a tool, whichever it is. */
  mention(isHubTool: boolean): void {
    this.reply.startStep();
    if (++this.calls > this.mostCalls) this.fail(tooManySteps(this.mostCalls));
    if (!isHubTool) return;
    this.mentions++;
    const [oldest] = this.unmentioned;
    oldest?.();
  }

  /**
   * A call comes over a socket and could overtake the text or the web search that the CLI printed before it,
   * so it waits until the CLI has mentioned it.
   */
  call(call: Call): Promise<ToolResult> {
    return new Promise((answer) => {
      const admit = () => {
        clearTimeout(timer);
        this.unmentioned.delete(admit);
        this.mentions = Math.max(this.mentions - 1, 0);
        this.add({ type: 'call', call, answer });
      };
      const timer = setTimeout(() => this.mention(true), MENTION_MS).unref();
      if (this.mentions > 0) admit();
      else this.unmentioned.add(admit);
    });
  }

  alive(): void {
    if (this.reports.length === 0) this.add({ type: 'alive' });
  }

  fail(error: unknown): void {
    this.add({ type: 'failed', error });
  }

  /** The run is over when this work is. */
  follow(work: Promise<unknown>): void {
    work.then(
      () => this.add({ type: 'finished' }),
      (error) => this.fail(error),
    );
  }

  protected async take(): Promise<Report> {
    for (;;) {
      const report = this.reports.shift();
      if (report) return report;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }

  private add(report: Report): void {
    this.reports.push(report);
    this.wake();
  }
}
