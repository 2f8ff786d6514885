import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from './location.ts';

/** How to reach the process that owns a folder. The token dies with the process. */
export interface Advert {
  pid: number;
  origin: string;
  token: string;
  /** A hub that stays, rather than a command that will end. */
  serving: boolean;
}

export const LOOPBACK = '127.0.0.1';
export const DEFAULT_PORT = 4747;

export const originAt = (port: number): string => `http://${LOOPBACK}:${port}`;

const fileOf = ({ state }: Location) => join(state, 'hub.json');

/** Only a hint: the lock decides who owns the folder. */
export function readAdvert(location: Location): Advert | undefined {
  try {
    const advert: Advert = JSON.parse(readFileSync(fileOf(location), 'utf8'));
    process.kill(advert.pid, 0);
    return advert;
  } catch {
    return undefined;
  }
}

export function writeAdvert(location: Location, advert: Advert): void {
  writeFileSync(fileOf(location), JSON.stringify(advert), { mode: 0o600 });
}

export function removeAdvert(location: Location, anyones = false): void {
  if (anyones || readAdvert(location)?.pid === process.pid) rmSync(fileOf(location), { force: true });
}
