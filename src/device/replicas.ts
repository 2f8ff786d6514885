import { CrewfoldError } from '../engine/errors.ts';
import type { Device, DeviceData } from './device.ts';

type Replica = DeviceData['replicas'][number];

/** A device that connects over and over costs one write a minute. */
const SEEN_PRECISION_MS = 60_000;

/** The paired device with that id, or the only one with that name. */
export function replicaCalled(device: Device, idOrName: string): Replica {
  const { replicas } = device.data;
  const named = replicas.filter(({ name }) => name === idOrName);
  const replica = replicas.find(({ id }) => id === idOrName) ?? (named.length === 1 ? named[0] : undefined);
  if (replica) return replica;
  if (named.length === 0) {
    const message = `No paired device is called "${idOrName}". \`crewfold devices\` lists them.`;
    throw new CrewfoldError('not-found', 'no-device', message);
  }
  const message = `Several devices are called "${idOrName}". Use an id: ${named.map(({ id }) => id).join(', ')}.`;
  throw new CrewfoldError('usage', 'ambiguous-device', message);
}

export function updateReplica(device: Device, id: string, changes: Partial<Replica>): void {
  device.update({ replicas: device.data.replicas.map((it) => (it.id === id ? { ...it, ...changes } : it)) });
}

/** Open pairing links go too, since the revoked device may have made one. */
export function revokeReplica(device: Device, id: string): void {
  device.update({ replicas: device.data.replicas.filter((it) => it.id !== id), invitations: [] });
}

/** Never throws: sync must go on where this cannot be stored. */
export function noteSeen(device: Device, id: string, now = Date.now()): void {
  const replica = device.data.replicas.find((it) => it.id === id);
  if (!replica || Math.abs(now - (replica.lastSeen ?? 0)) < SEEN_PRECISION_MS) return;
  try {
    updateReplica(device, id, { lastSeen: now });
  } catch {}
}
