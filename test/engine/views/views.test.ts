import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Views } from '../../../src/engine/views/views.ts';
import { collections } from '../../../src/team/collections.ts';
import { markdown, teamOf } from './folder.ts';

const PATHS = [
  'agents/a.md',
  'agents/a.MD',
  'agents/b.md',
  'memory/a.md',
  'memory/x/b.md',
  'tasks/t/status.json',
  'b.md',
  'c.txt',
];
const WORDS = [
  'apple',
  'apples',
  'орехи',
  '西湖',
  'tea',
  '[[a]]',
  '[[b]]',
  '[c](../c.txt)',
  '`[[b]]`',
  '\n\n',
];

const path = fc.constantFrom(...PATHS);
const prose = fc.array(fc.constantFrom(...WORDS), { maxLength: 8 }).map((words) => words.join(' '));
const fields = fc.constantFrom(
  'name: tea',
  'Tools: Read',
  'initiative: 5',
  'created: 1/2/2025',
  'size: .inf',
  'a: 1\na: 2',
);
const content = fc.oneof(
  prose,
  fc.tuple(fields, prose).map(([head, body]) => markdown(head, body)),
  fc.constantFrom<string | Uint8Array>(
    '{"state":"done"}',
    '{"state":',
    '---\nname: x\n',
    Uint8Array.of(0, 1),
  ),
  fc.constant(undefined),
);
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ saves: fc.dictionary(path, content, { maxKeys: 3 }) }) },
  fc.record({ from: path, to: path }),
  fc.constantFrom('save the cache', 'ask', 'restart'),
);

async function answersOf(views: Views<typeof collections>) {
  const names = Object.keys(collections) as (keyof typeof collections)[];
  return {
    lists: names.map((name) => views.collection(name).list()),
    diagnostics: views.diagnostics(),
    search: [undefined, 'facts', 'files'].map((name) =>
      views.search('apple орех 西湖 tea done', { in: name, limit: 5 }),
    ),
    backlinks: await Promise.all(PATHS.map((path) => views.backlinks(path))),
    links: await Promise.all(PATHS.map((path) => views.links(path))),
  };
}

test('after any series of changes the views equal a rebuild, and a restart from a cache of any age', async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
    let { folder, views } = await teamOf();
    for (const step of steps) {
      if (step === 'save the cache') await views.saveCache();
      else if (step === 'ask') await answersOf(views);
      else if (step === 'restart') views = await folder.open(collections);
      else if ('saves' in step) await folder.save(step.saves);
      else if (step.from !== step.to && folder.files.has(step.from)) await folder.rename(step.from, step.to);
    }
    const live = await answersOf(views);
    expect(await answersOf(await folder.rebuild(collections))).toEqual(live);
    expect(await answersOf(await folder.open(collections))).toEqual(live);
    await views.saveCache();
    expect(await answersOf(await folder.open(collections))).toEqual(live);
  });
  await fc.assert(property, { seed: 20250314, numRuns: 200 });
});
