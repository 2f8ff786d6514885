import { expect, test } from 'vitest';
import { seatbeltArguments } from '../../src/workbench/sandbox/seatbelt.ts';

test('the profile for macOS denies by default, puts inner places last, and holds no path as text', () => {
  const folder = '/Users/vera/a") (allow default';
  const places = [
    { path: folder, access: 'write' },
    { path: `${folder}/.git/hooks`, access: 'read' },
  ] as const;
  const [, profile, ...parameters] = seatbeltArguments({ places: [...places], cwd: folder, network: false });
  expect(profile).toMatch(
    /^\(version 1\)\n\(deny default\).*allow [^\n]*file-write\*[^\n]*"P0".*deny file-write\*[^\n]*"P1"/s,
  );
  expect(profile).not.toMatch(/vera|allow network/);
  expect(parameters).toEqual(['-D', `P0=${folder}`, '-D', `P1=${folder}/.git/hooks`]);
});
