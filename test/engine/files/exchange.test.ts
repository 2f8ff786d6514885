import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { contentOf, textOf } from '../../../src/engine/files/content.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { isStill } from '../../../src/engine/files/exchange.ts';
import { tempFolder } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

vi.mock('../../../src/engine/files/exchange.ts', { spy: true });

test.skipIf(process.platform === 'win32').each([
  ['replaced', contentOf('ours\n')],
  ['removed', undefined],
])('a save by rename, between the last check and the file being %s, is not lost', async (_, content) => {
  const root = tempFolder({ 'a.md': 'old\n' });
  vi.mocked(isStill).mockImplementationOnce((location) => {
    writeFileSync(join(root, 'save.tmp'), 'theirs\n');
    renameSync(join(root, 'save.tmp'), location);
    return true;
  });
  const store = new DiskStore(root);
  const late: unknown[] = [];
  const staged = await store.stage('a.md', content);
  await staged.apply(contentOf('old\n').hash, (...versions) => late.push(versions.map(textOf)));
  store.close();
  expect([late, filesIn(root)]).toEqual(
    content ? [[], { 'a.md': 'theirs\n' }] : [[['old\n', 'theirs\n']], {}],
  );
});
