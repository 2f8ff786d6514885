import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BrainFailure } from '../failure.ts';
import { type BrainSettings, DEFAULT_CLI_TIMEOUT_SECONDS, type Environment } from '../settings.ts';
import { Channel } from './channel.ts';
import { Explainer } from './explain.ts';
import { ProcessTree } from './process-tree.ts';
import { type Command, cliOf, commandOf, environmentFor } from './programs.ts';
import { Progress } from './progress.ts';

/** A CLI that has printed only rubbish for this long is not going to answer. */
const RUBBISH_SECONDS = 15;

const MAX_OUTPUT = 16 * 1024 * 1024;

export interface Place {
  env: Environment;
  /** In device state. */
  folder: string;
}

/** One use of a CLI: its processes and private files, and what its driver reports. */
export class Run extends Progress {
  readonly env: Environment;
  readonly explain: Explainer;
  /** Empty. CLIs put its path in the prompt and keep a record for each, so it is the same in every turn. */
  readonly cwd: string;
  readonly command: Command;
  private readonly scratch: string;
  private readonly trees: ProcessTree[] = [];
  private channel: Pick<Channel<unknown>, 'isRubbish' | 'badStream'> | undefined;
  private readonly ending = new AbortController();
  readonly ended = this.ending.signal;

  constructor(
    private readonly settings: BrainSettings,
    readonly place: Place,
  ) {
    super();
    const command = commandOf(settings, place.env);
    if (command instanceof BrainFailure) throw command;
    this.command = command;
    this.env = environmentFor(place.env);
    this.explain = new Explainer(cliOf(settings).signIn, this.env);
    mkdirSync(place.folder, { recursive: true, mode: 0o700 });
    this.scratch = mkdtempSync(join(place.folder, 'turn-'));
    // An unknown agent may write without asking, and must not leave files for the next one.
    this.cwd = join(settings.kind === 'acp' ? this.scratch : place.folder, 'empty');
    mkdirSync(this.cwd, { recursive: true });
  }

  /** Keeps prompts and tokens off the command line, where every user of the machine could read them. */
  file(name: string, content: string | object): string {
    const path = join(this.scratch, name);
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
    return path;
  }

  start<Message>(args: string[], env: Environment, onMessage: (message: Message) => void): Channel<Message> {
    const channel = new Channel(this.spawn([...this.command, ...args], env), this, onMessage);
    this.channel = channel;
    return channel;
  }

  /** What a short command prints, such as `--version`. */
  async output(args: string[]): Promise<string> {
    const { child } = this.spawn([...this.command, ...args], {});
    child.stdin.end();
    child.stderr.resume();
    let text = '';
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      text += chunk;
      if (text.length > MAX_OUTPUT) break;
    }
    return text;
  }

  /** Waits for the next report. The clock runs only here, so slow tools and slow readers do not count. */
  async next() {
    const limit = this.settings.timeout ?? DEFAULT_CLI_TIMEOUT_SECONDS;
    const refuseRubbish = () => this.channel?.isRubbish && this.fail(this.channel.badStream());
    const stall = () => {
      refuseRubbish();
      const advice = 'Try again, or if its model is just slow, add the brain with a longer --timeout.';
      this.fail(new BrainFailure('brain-stalled', `said nothing for ${limit} s. ${advice}`));
    };
    const timers = [setTimeout(stall, limit * 1000), setTimeout(refuseRubbish, RUBBISH_SECONDS * 1000)];
    return this.take().finally(() => timers.forEach(clearTimeout));
  }

  async end(): Promise<void> {
    this.ending.abort();
    await Promise.all(this.trees.map((tree) => tree.end()));
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private spawn(command: Command, env: Environment): ProcessTree {
    this.ended.throwIfAborted();
    const options = { cwd: this.cwd, env: { ...this.env, PWD: this.cwd, ...env } };
    const tree = new ProcessTree(command, options, this.scratch);
    this.trees.push(tree);
    return tree;
  }
}
