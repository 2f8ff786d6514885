import { describe, expect, test } from 'vitest';
import { conformsToFileStore } from './conformance.ts';
import { MemoryStore } from './memory-store.ts';

describe('memory, as a file store', () => conformsToFileStore(() => new MemoryStore()));

describe('memory that folds case, as a file store', () =>
  conformsToFileStore(() => new MemoryStore({ foldsCase: true })));

test('a store that folds case finds a name under any spelling, and keeps the first', async () => {
  const store = new MemoryStore({ foldsCase: true });
  store.write('Notes/Caf\u00e9.md', 'one');
  store.write('NOTES/cafe\u0301.md', 'two');
  store.write('notes/b.md', 'b');
  expect(store.files()).toEqual({ 'Notes/Caf\u00e9.md': 'two', 'Notes/b.md': 'b' });
  expect(await store.stat('notes/CAFE\u0301.MD')).toMatchObject({ kind: 'file' });
});

test('a rename can change the spelling alone', () => {
  const store = new MemoryStore({ foldsCase: true });
  store.write('notes/a.md', 'a');
  store.move('notes/a.md', 'notes/A.md');
  store.move('notes', 'Notes');
  expect(store.files()).toEqual({ 'Notes/A.md': 'a' });
});

test('a store that does not fold case keeps two spellings apart', () => {
  const store = new MemoryStore();
  store.write('a.md', 'small');
  store.write('A.md', 'capital');
  store.remove('a.md');
  expect(store.files()).toEqual({ 'A.md': 'capital' });
});
