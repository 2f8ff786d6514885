import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles, REFERENCE_PAGE } from '../../scripts/generated-files.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test.each([...generatedFiles(read(REFERENCE_PAGE))])('%s is what `npm run schema` writes', (path, text) => {
  expect(read(path)).toBe(text);
});

test('every field has a description', () => {
  expect(read(REFERENCE_PAGE)).not.toContain('undefined');
});
