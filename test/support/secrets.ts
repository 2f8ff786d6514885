import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { ClassicLevel } from 'classic-level';
import { expect } from 'vitest';
import type { TestDevice } from './crewfold.ts';
import { filesIn } from './tree.ts';

/** Look-alikes are built at run time, so that no file here holds what a scanner would take for a key. */
export function noise(length: number, seed = 'a'): string {
  let text = '';
  for (let round = 0; text.length < length; round++)
    text += createHash('sha512').update(`${seed}${round}`).digest('base64').replace(/\W/g, '');
  return text.slice(0, length);
}

export const githubToken = (seed?: string): string => ['ghp', noise(36, seed)].join('_');

/** Adds the check digit. */
export function cardNumber(start = '453914880343646', separator = ' '): string {
  const doubled = [...start].reverse().map((digit, at) => Number(digit) * (2 - (at % 2)));
  const sum = [...doubled.join('')].reduce((total, digit) => total + Number(digit), 0);
  return `${start}${(10 - (sum % 10)) % 10}`.replace(/\d{4}(?=\d)/g, `$&${separator}`);
}

export function privateKey(lineEnd = '\n'): string {
  const fence = (word: string) => `-----${word} RSA ${'PRIVATE'} KEY-----`;
  return [fence('BEGIN'), ...[...'abcdefgh'].map((seed) => `MI${noise(62, seed)}`), fence('END')].join(
    lineEnd,
  );
}

/** In no file but those excepted, no git object, and no record of device state; with `state` off, of sync's state. */
export async function expectNowhere(
  secrets: string[],
  device: TestDevice,
  { except = [] as string[], state = true } = {},
): Promise<void> {
  const { state: folder } = await device.json('status');
  const db = new ClassicLevel(join(folder, 'db'));
  const records = await db.iterator().all();
  await db.close();
  const places = [
    ...Object.entries(filesIn(device.root)).filter(([path]) => !except.includes(path)),
    ...Object.entries(state ? filesIn(folder) : {}).filter(([path]) => path !== 'vault.json'),
    ...records.filter(([key]) => state || !key.startsWith('folder/')),
    ['git', device.git('cat-file', '--batch-all-objects', '--batch')],
  ];
  const leaks = places.filter((place) => secrets.some((secret) => place.join('\n').includes(secret)));
  expect(leaks.map(([name]) => name)).toEqual([]);
}
