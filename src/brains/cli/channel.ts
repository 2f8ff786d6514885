import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { BrainFailure } from '../failure.ts';
import type { ProcessTree } from './process-tree.ts';
import type { Run } from './run.ts';

const MAX_CHARACTERS = 256 * 1024 * 1024;
const MAX_RUBBISH = 64 * 1024;
const KEPT = 4096;

/** JSON lines to and from a CLI. Other lines, such as a banner, are skipped, and explain a failure. */
export class Channel<Message> {
  private rubbish = '';
  private errors = '';
  private understood = false;
  private lastId = 0;
  private readonly waiting = new Map<unknown, (answer: Message) => void>();

  constructor(
    private readonly tree: ProcessTree,
    private readonly run: Run,
    private readonly onMessage: (message: Message) => void,
  ) {
    const { stdout, stderr } = tree.child;
    let [rest, total] = ['', 0];
    // Only LF ends a line: readline would split at U+2028 too, which JSON leaves as it is.
    stdout.setEncoding('utf8').on('data', (chunk: string) => {
      total += chunk.length;
      if (total > MAX_CHARACTERS) return this.giveUp();
      const [first, ...more] = chunk.split('\n');
      const lines = [rest + first, ...more];
      rest = lines.pop() ?? '';
      for (const line of lines) if (!stdout.destroyed) this.read(line);
    });
    stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.errors = (this.errors + chunk).slice(-KEPT);
    });
    // A process that it left behind may hold its output open.
    const drained = once(tree.child, 'close').catch(() => {});
    void tree.exited.then(async (exit) => {
      await Promise.race([drained, delay(500, undefined, { ref: false })]);
      this.read(rest);
      // What it said last may end the turn, or explain it better.
      await delay(0);
      run.fail(this.isRubbish && !exit.signal ? this.badStream() : run.explain.crash(exit, this.errors));
    });
  }

  get isRubbish(): boolean {
    return this.rubbish !== '' && !this.understood;
  }

  send(message: object): void {
    this.tree.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Sends the message with an `id`, and resolves to the answer that has it. */
  ask(message: object): Promise<Message> {
    const id = `crewfold-${++this.lastId}`;
    this.send({ id, ...message });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  badStream(): BrainFailure {
    return new BrainFailure(
      'brain-bad-stream',
      'printed something other than its protocol. Check that it is the right program and up to date; ' +
        `\`crewfold doctor\` shows its path and version. It began: ${this.run.explain.safe(this.rubbish)}`,
    );
  }

  private giveUp(): void {
    this.run.fail(this.badStream());
    this.tree.child.stdout.destroy();
  }

  private read(line: string): void {
    if (!line.trim()) return;
    try {
      const message = JSON.parse(line);
      if ((message.type ?? message.method ?? message.id) === undefined)
        throw new TypeError('It is no message.');
      const asker = this.waiting.get(message.id);
      this.waiting.delete(message.id);
      (asker ?? this.onMessage)(message);
      this.understood = true;
      this.run.alive();
    } catch {
      if (this.rubbish.length > MAX_RUBBISH) this.giveUp();
      else this.rubbish += `${line.slice(0, KEPT)}\n`;
    }
  }
}
