import { expect, test } from 'vitest';
import { readDocument } from '../../../src/engine/documents/document.ts';
import { withValuesAsWritten } from '../../../src/team/memory/transfer/as-written.ts';

test.each([
  ['phone: +79161234567', { phone: '+79161234567' }],
  ['zip:\n  - 02134\n  - 7', { zip: ['02134', 7] }],
  ['id: 12345678901234567890\r\nv: 1.10', { id: '12345678901234567890', v: '1.10' }],
  ['tags: #friend #work\ntitle: Issue #42 crash', { tags: '#friend #work', title: 'Issue #42 crash' }],
  ['size: 3 # a comment', { size: 3 }],
  ['note: |\n  zip: 02134\nzip: 02134', { note: 'zip: 02134\n', zip: '02134' }],
])('%j is imported as it was written', (head, fields) => {
  const text = withValuesAsWritten(`---\n${head}\n---\nzip: 007\n`, { hashes: true });
  expect(readDocument(text, 'markdown')).toMatchObject({ fields, body: 'zip: 007\n' });
});
