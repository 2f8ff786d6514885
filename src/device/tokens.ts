import { createHash, randomBytes } from 'node:crypto';
import { CrewfoldError } from '../engine/errors.ts';
import type { Device } from './device.ts';

export const INVITATION_MINUTES = 10;

export const newToken = (): string => randomBytes(24).toString('base64url');

/** Tokens are compared by their hashes, so the time that a comparison takes tells nothing about them. */
export const hashToken = (token: string): string => createHash('sha256').update(token).digest('hex');

/** The token for this device's own scripts. */
export function apiToken(device: Device): string {
  const token = device.data.token ?? newToken();
  if (token !== device.data.token) device.update({ token });
  return token;
}

export function invite(device: Device, now = Date.now()): { code: string; expires: number } {
  const invitation = { code: newToken(), expires: now + INVITATION_MINUTES * 60_000 };
  const open = device.data.invitations.filter(({ expires }) => expires > now);
  device.update({
    invitations: [...open, { codeHash: hashToken(invitation.code), expires: invitation.expires }],
  });
  return invitation;
}

export function isInvited(device: Device, code: string, now = Date.now()): boolean {
  return device.data.invitations.some(
    ({ codeHash, expires }) => codeHash === hashToken(code) && expires > now,
  );
}

/** Uses up an invitation, and returns the new replica's own token. */
export function admit(device: Device, code: string, replica: { id: string; name: string }): string {
  if (!isInvited(device, code)) throw new CrewfoldError('failed', 'unauthorized', 'That link has been used.');
  if (replica.id === device.id) {
    throw new CrewfoldError(
      'conflict',
      'same-folder',
      'That link is for this very folder. Name another with --data.',
    );
  }
  const token = newToken();
  device.update({
    invitations: device.data.invitations.filter(({ codeHash }) => codeHash !== hashToken(code)),
    replicas: [
      ...device.data.replicas.filter(({ id }) => id !== replica.id),
      { ...replica, tokenHash: hashToken(token) },
    ],
  });
  return token;
}

export function replicaWith(device: Device, token: string): string | undefined {
  const hash = hashToken(token);
  return device.data.replicas.find(({ tokenHash }) => tokenHash === hash)?.id;
}
