import type { Chance } from './chance.ts';
import { pass } from './clock.ts';
import { type Device, Host, Replica, type Surroundings } from './devices.ts';

/** Longer than any retry waits. */
const QUIET_MS = 4000;
const RECONNECT_MS = 100;
const ROUNDS = 30;

/** A host and its replicas, which connect whenever they can. */
export class World implements Surroundings {
  activity = 0;
  readonly errors: string[] = [];
  readonly host: Host = new Host('host', this);
  readonly replicas: Replica[];
  readonly devices: Device[];

  constructor(
    readonly chance: Chance,
    size: number,
    files: Record<string, string>,
  ) {
    this.replicas = Array.from({ length: size - 1 }, (_, index) => new Replica(`replica${index + 1}`, this));
    this.devices = [this.host, ...this.replicas];
    for (const [path, text] of Object.entries(files)) this.host.disk.write(path, text);
  }

  async pass(ms: number): Promise<void> {
    for (const replica of this.replicas) replica.connect(this.host);
    await pass(ms);
  }

  recover(device: Device): void {
    device.start();
    if (device instanceof Replica) device.partitioned = false;
  }

  /** Ends all trouble, answers what is asked, and returns whether the devices then came to rest. */
  async settle(): Promise<boolean> {
    for (const device of this.devices) {
      this.recover(device);
      if (device.process) device.process.fuse = Infinity;
    }
    for (let round = 0; round < ROUNDS; round++) {
      const before = this.activity;
      await this.pass(RECONNECT_MS);
      for (const device of this.devices) device.answer(this.chance.pick(['confirm', 'restore']));
      await this.pass(QUIET_MS);
      if (this.activity === before && this.replicas.every(({ connection }) => connection)) return true;
    }
    return false;
  }
}
