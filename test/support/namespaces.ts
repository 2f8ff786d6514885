import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { tempFolder } from './temp.ts';

const PROGRAMS = ['ip', 'nsenter', 'nft', 'vde_switch', 'wirefilter'];

const pathOf = (program: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

/** Why no test network can be made here, if so. */
export function whyNoNamespaces(): string | undefined {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'needs root on Linux';
  const missing = PROGRAMS.filter((program) => !pathOf(program));
  if (missing.length > 0) return `needs ${missing.join(', ')}`;
  if (!existsSync('/dev/net/tun')) return 'needs /dev/net/tun';
  try {
    new Namespace();
    return undefined;
  } catch {
    return 'may not make network namespaces';
  }
}

/** A network namespace. It and the programs started in it end with the test. */
export class Namespace {
  readonly name = `crewfold-${randomBytes(4).toString('hex')}`;
  readonly launcher = [String(pathOf('nsenter')), `--net=/run/netns/${this.name}`];

  constructor() {
    execFileSync('ip', ['netns', 'add', this.name], { stdio: 'pipe' });
    onTestFinished(() => void execFileSync('ip', ['netns', 'delete', this.name]));
    this.ip('link set lo up');
  }

  run(...command: string[]): string {
    return execFileSync('nsenter', [...this.launcher.slice(1), ...command], { encoding: 'utf8' });
  }

  /** Its input stays open, since the VDE programs stop at the end of it. */
  start(...command: string[]): void {
    const child = spawn('nsenter', [...this.launcher.slice(1), ...command], {
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const ended = once(child, 'exit');
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await ended;
    });
  }

  ip(...commands: string[]): void {
    for (const command of commands) this.run('ip', ...command.split(' '));
  }

  /** Drops that share of the packets that arrive from the network. 100 is a partition. */
  lose(percent: number): void {
    const rule = percent < 100 ? `numgen random mod 100 < ${percent}` : '';
    const chain = `chain in { type filter hook input priority 0; iifname "eth0" ${rule} counter drop; }`;
    this.run('nft', `add table inet faults; delete table inet faults; table inet faults { ${chain}; }`);
  }

  /** Since the last call of `lose`. */
  get packetsLost(): number {
    return Number(/packets (\d+)/.exec(this.run('nft', 'list table inet faults'))?.[1]);
  }
}

/** Machines on one bridge, with no way out to any other network. */
export class TestNetwork {
  private readonly middle = new Namespace();
  private machines = 0;

  constructor() {
    this.middle.ip('link add lan up type bridge');
  }

  /** `delayMs` applies to each direction of the machine's link. */
  async addMachine(delayMs = 0): Promise<Namespace & { address: string }> {
    const n = ++this.machines;
    const machine = Object.assign(new Namespace(), { address: `10.77.0.${n}` });
    this.middle.ip(`link add link${n} up type veth peer name eth0 netns ${machine.name}`);
    machine.ip(`address add ${machine.address}/24 dev eth0`, 'link set eth0 up');
    this.middle.ip(`link set link${n} master ${delayMs > 0 ? await this.slowBridge(n, delayMs) : 'lan'}`);
    return machine;
  }

  /** The delay is made in user space, since not every kernel has netem. */
  private async slowBridge(n: number, delayMs: number): Promise<string> {
    const [bridge, near, far] = [`slow${n}`, `near${n}`, `far${n}`];
    const plug = join(tempFolder(), 'switch');
    this.middle.ip(
      `link add ${bridge} up type bridge`,
      `tuntap add ${near} mode tap`,
      `tuntap add ${far} mode tap`,
      `link set ${near} master ${bridge} up`,
      `link set ${far} master lan up`,
    );
    this.middle.start('vde_switch', '--hub', '--tap', near, '--sock', plug);
    await expect.poll(() => existsSync(join(plug, 'ctl'))).toBe(true);
    this.middle.start('wirefilter', '-v', `${plug}:tap://${far}`, '-d', String(delayMs));
    await expect.poll(() => this.middle.run('ip', 'link', 'show', far)).toContain('LOWER_UP');
    return bridge;
  }
}
