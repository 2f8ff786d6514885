import { extname } from 'node:path';
import { isWithin } from '../../src/engine/files/paths.ts';
import { MemoryState } from '../../src/engine/state/memory-state.ts';
import { nth } from './chance.ts';
import { type Device, Host, Replica } from './devices.ts';
import { KnownLimits } from './known-limits.ts';
import type { Step } from './plan.ts';
import { type Edit, edited, wordsIn } from './texts.ts';
import type { World } from './world.ts';

export const FIRST_FILES = {
  'a.md': '---\ntitle: w1\ntags: [w2]\n---\nw3 w4 w5\nw6 w7\n',
  'b.md': 'w8 w9\n',
  'd/c.md': 'w10\nw11\n',
  'd/log.jsonl': '{"said":"w12"}\n',
};
const PATHS = [...Object.keys(FIRST_FILES), 'e/c.md', 'f.md', 'log.jsonl'];
const FOLDERS = ['d', 'e', 'g'];

interface Backup {
  state: [string, unknown][];
  folder: { files: Record<string, string>; history: string[] };
}

/** Takes the steps of a plan, and keeps account of what the devices must not lose. */
export class User {
  /** The words that were saved, and that nobody has deleted. */
  readonly owed = new Set(wordsIn(Object.values(FIRST_FILES).join()));
  readonly limits = new KnownLimits();
  readonly story: string[] = [];
  private typed = this.owed.size;
  private readonly backups = new Map<Device, Backup>();

  constructor(private readonly world: World) {}

  async take(step: Step): Promise<void> {
    const device = nth(this.world.devices, step.device);
    const detail = await this.act(device, step);
    this.story.push(`${device.name}: ${step.kind} ${detail ?? ''} (then ${step.wait} ms)`);
    await this.world.pass(step.wait);
  }

  async backUp(device: Device): Promise<undefined> {
    const folder = { files: device.disk.files(), history: [...this.world.host.history] };
    this.backups.set(device, { folder, state: await device.state.entries('') });
  }

  private async act(device: Device, { kind, which, at }: Step): Promise<string | undefined> {
    const present = Object.keys(device.disk.files()).filter((path) => !isWithin('inbox', path));
    const path = nth(present.length > 0 ? present : PATHS, which);
    const replica = device instanceof Replica ? device : nth(this.world.replicas, which);
    switch (kind) {
      case 'rename':
      case 'hasty rename': {
        const alike = PATHS.filter((other) => extname(other) === extname(path));
        return this.move(device, path, nth(alike, at), kind === 'hasty rename');
      }
      case 'move folder':
        return this.move(device, nth(FOLDERS, which), nth(FOLDERS, at), false);
      case 'delete':
        return this.remove(device, at % 6 === 0 ? nth(FOLDERS, which) : path);
      case 'delete everything':
        // To get its files back, a host starts afresh.
        if (device instanceof Host) this.limits.forgot();
        return this.remove(device, '');
      case 'partition':
        replica.partitioned = at % 3 > 0;
        if (at % 2 === 0) replica.connection?.toHost.cut();
        replica.disconnect();
        return `${replica.name}, ${replica.partitioned ? 'for long' : 'briefly'}`;
      case 'stall': {
        const way = nth(['toHost', 'toReplica'] as const, at);
        replica.connection?.[way].stall(20 * at);
        return `${replica.name} ${way} for ${20 * at} ms`;
      }
      case 'crash':
        if (at % 12 === 0) device.process?.kill();
        else if (device.process) device.process.fuse = at % 12;
        return `after ${(at % 12) / 2} writes`;
      case 'recover':
        for (const each of at % 2 ? this.world.devices : [device]) this.world.recover(each);
        return at % 2 ? 'all' : undefined;
      case 'answer':
        device.answer(nth(['confirm', 'restore'], at));
        return nth(['confirm', 'restore'], at);
      case 'back up':
        return this.backUp(device);
      case 'lose state':
        return this.putBack(device, []);
      case 'restore state':
        this.limits.restoredStateAlone(device, this.backups.get(device)?.folder.files ?? {});
        return this.putBack(device, this.backups.get(device)?.state ?? []);
      case 'restore device':
        return this.putBack(device, this.backups.get(device)?.state ?? [], this.backups.get(device)?.folder);
      default:
        return this.save(device, which % 6 === 0 ? nth(PATHS, at) : path, kind, at);
    }
  }

  private save(device: Device, path: string, edit: Edit, at: number): string {
    const before = device.disk.files()[path] ?? '';
    const word = `w${++this.typed}`;
    const after = edited(path, before, edit, at, word);
    device.disk.write(path, after);
    this.limits.saved(device, after);
    const kept = wordsIn(after);
    for (const old of wordsIn(before)) if (!kept.includes(old)) this.owed.delete(old);
    if (kept.includes(word)) this.owed.add(word);
    return `${path} ${JSON.stringify(before)} to ${JSON.stringify(after)}`;
  }

  private remove(device: Device, path: string): string {
    for (const [file, text] of Object.entries(device.disk.files()))
      if (isWithin(path, file)) for (const word of wordsIn(text)) this.owed.delete(word);
    device.disk.remove(path);
    return path;
  }

  /** Unless it is hasty, the hub has time to see the files before and after. */
  private async move(device: Device, from: string, to: string, hasty: boolean): Promise<string> {
    const { queue } = device;
    if (!hasty) await this.world.pass(150);
    const has = (path: string) => Object.keys(device.disk.files()).some((file) => isWithin(path, file));
    if (!has(from) || has(to) || !(hasty || queue)) return 'nothing';
    device.disk.move(from, to);
    if (!hasty) await this.world.pass(150);
    this.limits.moved(!hasty && device.queue === queue);
    return `${from} to ${to}`;
  }

  private async putBack(
    device: Device,
    state: Backup['state'],
    folder?: Backup['folder'],
  ): Promise<undefined> {
    this.limits.forgot();
    device.process?.kill();
    device.state = new MemoryState();
    await device.state.write(new Map(state));
    if (folder) {
      if (device instanceof Host) device.history = new Set(folder.history);
      device.disk.remove('');
      for (const [path, text] of Object.entries(folder.files))
        device.disk.write(path, Buffer.from(text, 'latin1'));
      // What was on that disk alone went with it.
      const left = wordsIn(this.world.devices.flatMap(({ disk }) => Object.values(disk.files())).join());
      for (const word of this.owed) if (!left.includes(word)) this.owed.delete(word);
    }
    device.start();
  }
}
