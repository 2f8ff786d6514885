import { networkInterfaces } from 'node:os';
import { LOOPBACK } from './advert.ts';
import { fingerprintOfPem } from './certificate.ts';
import type { DeviceData } from './device.ts';

export const DEFAULT_TLS_PORT = 4748;

/** Where other machines find this hub, if they can, and the certificate that they are to pin there. */
export function remoteAddress({
  reach: { listen, tls, publicUrl },
  certificate,
}: Pick<DeviceData, 'reach' | 'certificate'>): { origin: string; fingerprint?: string } | undefined {
  if (publicUrl) return { origin: publicUrl };
  if (!listen) return undefined;
  const host = ['0.0.0.0', '::'].includes(listen.host) ? firstAddress() : listen.host;
  const origin = `https://${host.includes(':') ? `[${host}]` : host}:${listen.port}`;
  // The user's own certificate gets renewed, which a pin would not survive.
  return tls || !certificate ? { origin } : { origin, fingerprint: fingerprintOfPem(certificate.cert) };
}

function firstAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? LOOPBACK;
}
