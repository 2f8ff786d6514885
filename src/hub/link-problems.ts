import type { IncomingMessage } from 'node:http';
import { PROTOCOL } from '../engine/sync/protocol.ts';
import { type Endpoint, REVOKED } from './api-client.ts';
import { PROTOCOL_HEADER } from './socket.ts';

type Host = Endpoint & { name: string };

const theHost = ({ name, origin }: Host) => `The host, ${name} at ${origin},`;

export const unreachable = (host: Host): string =>
  `${theHost(host)} cannot be reached. Edits are kept here until it can. If it has moved, pair and join again.`;

export const disconnected = (host: Host, cause: string): string =>
  `${theHost(host)} was disconnected. ${cause}`;

/** What it means that the host answered a request for the sync socket without opening it. */
export function refused(host: Host, { statusCode, headers }: IncomingMessage): string {
  if (statusCode === 401) return `${theHost(host)} ${REVOKED}`;
  if (statusCode === 409)
    return `${theHost(host)} is no longer the host. Run \`crewfold pair\` on the new one, and join again.`;
  const theirs = Number(headers[PROTOCOL_HEADER]);
  if (statusCode !== 426 || !theirs) return unreachable(host);
  const older = theirs < PROTOCOL ? 'the host' : 'this device';
  return `${theHost(host)} speaks version ${theirs} of the sync protocol, and this device version ${PROTOCOL}. Update Crewfold on ${older}. Edits are kept here until then.`;
}
