import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LowSync } from 'lowdb';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { BrainSettings } from '../brains/settings.ts';
import { CrewfoldError, codeOf } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';
import { Approval } from '../workbench/approvals.ts';
import type { Location } from './location.ts';

export const Link = z.object({
  origin: z.string(),
  token: z.string(),
  /** Of the one certificate that is accepted there. Without it, the usual checks apply. */
  fingerprint: z.string().optional(),
  device: z.string(),
  name: z.string(),
});

/** How other machines reach this hub. By default they cannot. */
const Reach = z.object({
  listen: z.object({ host: z.string(), port: z.int() }).optional(),
  /** The paths of the user's own certificate and key. */
  tls: z.object({ cert: z.string(), key: z.string() }).optional(),
  publicUrl: z.string().optional(),
});
export type Reach = z.infer<typeof Reach>;

/** The names of brains, and folders with their links resolved. */
const Offer = z.object({ brains: z.array(z.string()), folders: z.array(z.string()) });
export type Offer = z.infer<typeof Offer>;

/** A brain's rules hold for the URL and the key. */
export const EmbeddingSettings = z.object({
  url: z
    .string('embeddings need a URL, such as --url http://localhost:11434')
    .pipe(BrainSettings.shape.url.unwrap()),
  model: z.string('embeddings need a model, such as --model bge-m3').pipe(BrainSettings.shape.model.unwrap()),
  keyEnv: BrainSettings.shape.keyEnv,
});
export type EmbeddingSettings = z.infer<typeof EmbeddingSettings>;

const Replica = z.object({
  id: z.string(),
  name: z.string(),
  tokenHash: z.string(),
  lastSeen: z.number().optional(),
  /** As last heard, to show while it is offline. */
  offered: Offer.optional(),
});

const DeviceData = z.looseObject({
  format: z.literal(1).default(1),
  /** The host with the highest term seen. No edit to `settings.json` moves it. */
  host: z.object({ device: z.string(), term: z.int() }).optional(),
  /** Set on a replica: where its host answers. */
  link: Link.optional(),
  /** After `host take` on a replica: the old host, until it has been told. */
  formerHost: Link.optional(),
  /** The port last served on, so that replicas find the hub again. */
  port: z.int().optional(),
  reach: Reach.default({}),
  certificate: z.object({ cert: z.string(), key: z.string() }).optional(),
  token: z.string().optional(),
  brains: z.array(BrainSettings).default([]),
  embeddings: EmbeddingSettings.optional(),
  approvals: z.array(Approval).default([]),
  /** What this device's user lets that one host use. */
  offer: Offer.extend({ host: z.string() }).optional(),
  replicas: z.array(Replica).default([]),
  invitations: z.array(z.object({ codeHash: z.string(), expires: z.number() })).default([]),
});
export type DeviceData = z.infer<typeof DeviceData>;

/** What belongs to this device alone. Only the process that owns the folder opens it. */
export class Device {
  readonly id: string;
  /** Why the running hub does not listen where `reach` says. */
  listenProblem: string | undefined;
  private readonly subscribers = new Set<() => void>();
  private readonly db: LowSync<DeviceData>;

  constructor(location: Location) {
    const file = join(location.state, 'device.json');
    this.id = location.device;
    this.db = new LowSync(
      { read: () => read(file), write: (data) => write(file, data) },
      DeviceData.parse({}),
    );
    this.db.read();
  }

  get data(): Readonly<DeviceData> {
    return this.db.data;
  }

  /** On disk when it returns. If it throws, nothing has changed. */
  update(changes: Partial<DeviceData>): void {
    const data = { ...this.db.data, ...changes };
    this.db.adapter.write(data);
    this.db.data = data;
    for (const subscriber of this.subscribers) subscriber();
  }

  /** Calls back after each update. Returns a way to stop. */
  subscribe(subscriber: () => void): () => void {
    this.subscribers.add(subscriber);
    return () => void this.subscribers.delete(subscriber);
  }
}

function read(file: string): DeviceData | null {
  try {
    return existsSync(file) ? DeviceData.parse(JSON.parse(readFileSync(file, 'utf8'))) : null;
  } catch (error) {
    if (codeOf(error)) throw diskError('read', file, error);
    const message = `${file} is damaged, or from a newer Crewfold. Deleting it loses no content, only this device's brains and pairings.`;
    throw new CrewfoldError('failed', 'state-error', message);
  }
}

function write(file: string, data: DeviceData): void {
  try {
    writeFileAtomic.sync(file, `${JSON.stringify(data, null, 2)}\n`, { mode: 0o600 });
  } catch (error) {
    throw diskError('write', file, error);
  }
}
