import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { filesIn } from './support/tree.ts';

const MAY_IMPORT: Record<string, string[]> = {
  engine: [],
  brains: ['engine'],
  workbench: ['engine', 'brains'],
  device: ['engine', 'brains', 'workbench'],
  team: ['engine', 'brains', 'workbench'],
  hub: ['engine', 'brains', 'workbench', 'device', 'team'],
  server: ['engine', 'device', 'hub'],
  cli: ['engine', 'device', 'team', 'hub', 'server'],
};

test('imports point one way', () => {
  const layerOf = (path: string) => path.split(/[\\/]/)[0] ?? '';
  const crossings = Object.entries(filesIn(fileURLToPath(new URL('../src', import.meta.url)))).flatMap(
    ([path, code]) =>
      [...code.matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)]
        .map(([, target = '']) => ({ path, to: layerOf(relative('.', join(dirname(path), target))) }))
        .filter(({ to }) => to !== layerOf(path)),
  );
  expect(crossings.length).toBeGreaterThan(0);
  expect(crossings.filter(({ path, to }) => !MAY_IMPORT[layerOf(path)]?.includes(to))).toEqual([]);
});
