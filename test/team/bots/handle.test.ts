import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Handle, handleFor } from '../../../src/team/bots/handle.ts';

test.each([
  ['Researcher', 'researcher'],
  ['ШЕФ-повар', 'shef-povar'],
  ['市场研究员', 'shi-chang-yan-jiu-yuan'],
  ["Zoë's Café", 'zoes-cafe'],
  ['Ｃｏｏｋ', 'cook-3'],
  ['Main', 'main-2'],
  ['User', 'user-2'],
  ['7', 'bot-7'],
  ['Q', 'bot-q'],
  ['???', 'bot'],
  ['Chief Financial Officer and Accountant', 'chief-financial-officer'],
])('%s gets the handle %s', async (name, handle) => {
  expect(await handleFor(name, new Set(['cook', 'cook-2']))).toBe(handle);
});

test('any name gets a valid handle, and another when that is taken', () =>
  fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.string({ maxLength: 60 }), fc.string({ unit: 'grapheme' })),
      async (name) => {
        const first = Handle.parse(await handleFor(name, new Set()));
        expect(Handle.parse(await handleFor(name, new Set([first])))).not.toBe(first);
      },
    ),
    { seed: 1, numRuns: 1000 },
  ));
