import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { ownCertificate } from '../device/certificate.ts';
import type { Device, Reach } from '../device/device.ts';
import { CrewfoldError, codeOf, messageOf } from '../engine/errors.ts';
import { MAX_HEAD_BYTES as maxHeaderSize } from '../hub/api-client.ts';

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'another program has that port',
  EADDRNOTAVAIL: 'this machine does not have that address',
};

/** The listener for other machines. It speaks nothing but TLS. */
export async function listenWithTls(
  device: Device,
  { host, port }: NonNullable<Reach['listen']>,
  files: Reach['tls'],
  answer: RequestListener,
): Promise<{ server: Server; port: number }> {
  const server = files
    ? serverWith(files)
    : createServer({ ...(await ownCertificate(device)), maxHeaderSize });
  server.on('request', answer);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
    const message = `Cannot listen on ${host}, port ${port}: ${cause}. Choose another address with --listen, or none with --no-listen.`;
    throw new CrewfoldError('failed', 'cannot-listen', message);
  }
  return { server, port: (server.address() as AddressInfo).port };
}

function serverWith({ cert, key }: NonNullable<Reach['tls']>): Server {
  try {
    return createServer({ cert: readFileSync(cert), key: readFileSync(key), maxHeaderSize });
  } catch (error) {
    const message = `Cannot use the certificate ${cert} with the key ${key}: ${messageOf(error)}. Name a matching pair of PEM files, or go back to Crewfold's own with --no-tls-cert.`;
    throw new CrewfoldError('failed', 'bad-certificate', message);
  }
}
