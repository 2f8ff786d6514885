import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, expectTypeOf, onTestFinished, test } from 'vitest';
import { defineCollection, type OpenFolder, openFolder, z } from '../../src/engine/index.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';

const recipes = defineCollection({
  glob: 'recipes/**/*.md',
  schema: z.object({ minutes: z.number().optional() }),
});
const collections = { recipes };

test('any folder opens with collections of its own, and follows saves', async () => {
  const root = tempFolder({ 'recipes/soup.md': '---\nminutes: 20 # about\n---\nLeeks.\n' });
  const folder = await openFolder(root, { collections });
  onTestFinished(() => folder.close());
  const view = folder.views.collection('recipes');
  expectTypeOf(view.get('soup')?.minutes).toEqualTypeOf<number | undefined>();
  const events: unknown[] = [];
  view.subscribe((changes) => events.push(...changes));

  await folder.set('recipes/soup.md', { minutes: 25 });
  await expect(folder.set('recipes/soup.md', { minutes: 'long' })).rejects.toThrow(/minutes/);
  writeFiles(root, { 'recipes/tea.md': 'Mint.' });
  await expect.poll(() => events).toMatchObject([{ type: 'changed' }, { type: 'added', id: 'tea' }]);
  expect(fs.readFileSync(join(root, 'recipes/soup.md'), 'utf8')).toBe(
    '---\nminutes: 25 # about\n---\nLeeks.\n',
  );
  expect(fs.readdirSync(root)).toEqual(['recipes']);
});

const WORDS = ['leek', 'борщ', '豆腐', '[[a]]', '[x](b.md)'];
const PATHS = [
  'recipes/a.md',
  'recipes/b.md',
  'recipes/x/a.md',
  'recipes/x/y/c.md',
  'notes/a.md',
  'recipes/x',
  'recipes/z',
  'notes',
];
const operation = fc.record({
  kind: fc.constantFrom(
    'write',
    'write',
    'replace',
    'append',
    'remove',
    'move',
    'ignore',
    'set',
    'settle',
    'restart',
  ),
  path: fc.constantFrom(...PATHS),
  other: fc.constantFrom(...PATHS),
  text: fc
    .tuple(fc.nat(9), fc.subarray(WORDS))
    .map(([n, words]) => `---\nminutes: ${n}\n---\n${words.join(' ')}\n`),
});

async function answers({ views, check }: OpenFolder<typeof collections>) {
  return {
    items: JSON.stringify(views.collection('recipes').list()),
    hits: WORDS.map((word) => views.search(word)),
    backlinks: await Promise.all(PATHS.map((path) => views.backlinks(path))),
    diagnostics: check(),
  };
}

test('after any series of file operations the views equal a rebuild from scratch', async () => {
  const property = fc.asyncProperty(
    fc.array(operation, { minLength: 8, maxLength: 30 }),
    async (operations) => {
      const [root, state] = [tempFolder(), tempFolder()];
      let folder: OpenFolder<typeof collections> | undefined = await openFolder(root, { collections, state });
      for (const { kind, path, other, text } of operations) {
        const [at, to] = [join(root, path), join(root, other)];
        if (kind === 'settle') await folder?.settle();
        else if (kind === 'set') await folder?.set(path, { minutes: text.length }).catch(() => {});
        else if (kind === 'restart')
          folder = folder ? void (await folder.close()) : await openFolder(root, { collections, state });
        else {
          try {
            for (const location of [at, to]) fs.mkdirSync(dirname(location), { recursive: true });
            if (kind === 'write') fs.writeFileSync(at, text);
            if (kind === 'append') fs.appendFileSync(at, '\nleek');
            if (kind === 'remove') fs.rmSync(at, { recursive: true });
            if (kind === 'move') fs.renameSync(at, to);
            if (kind === 'ignore') fs.writeFileSync(join(root, '.gitignore'), `/${path}\n`);
            if (kind === 'replace') {
              fs.writeFileSync(`${at}.tmp`, text);
              fs.renameSync(`${at}.tmp`, at);
            }
          } catch {
            // The disk refuses some of them, such as a file where a folder is.
          }
        }
      }
      const live = folder ?? (await openFolder(root, { collections, state }));
      const rebuilt = async () => {
        const fresh = await openFolder(root, { collections, watch: false, readOnly: true });
        return answers(fresh).finally(() => fresh.close());
      };
      const expected = await rebuilt();
      await expect.poll(() => answers(live), { timeout: 20_000 }).toEqual(expected);
      await live.close();
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 30),
    endOnFailure: true,
  });
});
