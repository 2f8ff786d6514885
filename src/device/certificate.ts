import { createHash, X509Certificate } from 'node:crypto';
import type { Device } from './device.ts';

/** Devices trust the certificate by its fingerprint, so an expiry could only break their pairings. */
const VALID_YEARS = 20;

export const fingerprintOf = ({ raw }: { raw: Uint8Array }): string =>
  createHash('sha256').update(raw).digest('base64url');

export const fingerprintOfPem = (pem: string): string => fingerprintOf(new X509Certificate(pem));

export async function newCertificate(): Promise<{ cert: string; key: string }> {
  const { generate } = await import('selfsigned');
  const notAfterDate = new Date();
  notAfterDate.setFullYear(notAfterDate.getFullYear() + VALID_YEARS);
  const made = await generate([{ name: 'commonName', value: 'crewfold' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate,
  });
  return { cert: made.cert, key: made.private };
}

/** This device's self-signed certificate, made on first use and never again. */
export async function ownCertificate(device: Device): Promise<{ cert: string; key: string }> {
  const certificate = device.data.certificate ?? (await newCertificate());
  if (certificate !== device.data.certificate) device.update({ certificate });
  return certificate;
}
