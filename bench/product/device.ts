import { join } from 'node:path';
import { type Script, startModelServer } from '../../test/support/model-server.ts';
import { afterRow, tempFolder } from '../harness/cleanup.ts';
import { type JsonClient, jsonClient } from '../harness/network.ts';
import { Program } from '../harness/program.ts';
import { until } from '../harness/timing.ts';

/** The main bot of a new team. */
export const AGENT = 'assistant';

export interface Hub {
  program: Program;
  port: number;
  api: JsonClient;
}

/** A data folder and the built command. Its HOME and PATH are empty, so it finds no real brain and no key. */
export class Device {
  private readonly home = tempFolder();
  readonly root = join(this.home, 'team');
  private token: string | undefined;

  constructor(private readonly cli: string) {}

  async run<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.start('--json', ...args).output());
  }

  /** A scripted model that lasts as long as the row. */
  async addBrain(script: Script): Promise<void> {
    const model = await startModelServer(script);
    afterRow(() => model.close());
    const flags = ['--kind', 'openai-compatible', '--url', model.url, '--model', 'none'];
    await this.run('brain', 'add', 'bench', ...flags);
  }

  /** Only the first call asks for the token, so a later one takes as long as the start and no longer. */
  async serve(): Promise<Hub> {
    const program = this.start('serve', '--port', '0');
    const origin = await program.prints(/^ready (\S+)\n/m);
    this.token ??= (await this.run<{ token: string }>('token')).token;
    const api = jsonClient(`${origin}/api`, { authorization: `Bearer ${this.token}` });
    return { program, port: Number(new URL(origin).port), api };
  }

  async serveAsReplica(): Promise<Hub> {
    const hub = await this.serve();
    await until('the replica is connected', async () => {
      const { connected, unsent } = await hub.api<{ connected: boolean; unsent: number }>('status');
      return connected && unsent === 0;
    });
    return hub;
  }

  start(...args: string[]): Program {
    const setting = { env: { HOME: this.home, PATH: '' }, cwd: this.home };
    return new Program([process.execPath, this.cli, '--data', this.root, ...args], setting);
  }
}

/** A pairing link, which may lead through another port than the hub's own. */
export async function pairingLink(host: Hub, port = host.port): Promise<string> {
  const link = new URL((await host.api<{ url: string }>('pair', {})).url);
  link.port = String(port);
  return link.href;
}

export async function bestMatch({ api }: Hub, query: string): Promise<string | undefined> {
  return (await api<{ path: string }[]>(`search?q=${encodeURIComponent(query)}`))[0]?.path;
}
