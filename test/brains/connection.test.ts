import { expect, test } from 'vitest';
import { connectionOf, endpointOf } from '../../src/brains/connection.ts';
import type { BrainKind } from '../../src/brains/settings.ts';

test.each<[BrainKind, string, string]>([
  ['openai-compatible', '', '/v1/chat/completions'],
  ['openai-compatible', '/v1/', '/v1/chat/completions'],
  ['openai-compatible', '/v1/chat/completions/', '/v1/chat/completions'],
  ['openai-compatible', '/chat/completions', '/chat/completions'],
  ['openai-compatible', '/v1beta/openai/', '/v1beta/openai/chat/completions'],
  ['openai-compatible', '/api?api-version=2', '/api/v1/chat/completions?api-version=2'],
  ['openai', '/v1/chat/completions', '/v1/responses'],
  ['anthropic', '/', '/v1/messages'],
  ['anthropic', '/v1', '/v1/messages'],
  ['anthropic', '/v1/team/anthropic', '/v1/team/anthropic/v1/messages'],
])('for %s, the path "%s" means %s', (kind, typed, expected) => {
  expect(endpointOf(kind, `http://example.test${typed}`).href).toBe(`http://example.test${expected}`);
});

const env = { OPENAI_API_KEY: ' usual\n', OPENAI_BASE_URL: 'http://proxy.test', OWN: 'own', BAD: 'a\nb' };

test.each([
  ['with no URL or key uses both usual variables', {}, 'proxy.test', 'usual'],
  ['with its own URL gets no key unasked', { url: 'http://own.test' }, 'own.test', undefined],
  ['with its own key ignores the URL variable', { keyEnv: 'OWN' }, 'api.openai.com', 'own'],
])('a brain %s', (_, fields, host, key) => {
  const connection = connectionOf({ name: 'mind', kind: 'openai', ...fields }, env);
  expect(connection).toMatchObject({ endpoint: expect.objectContaining({ host }), key });
});

test('a key that cannot go in a header is refused', () => {
  expect(connectionOf({ name: 'mind', kind: 'openai', keyEnv: 'BAD' }, env)).toMatchObject({
    code: 'brain-no-key',
  });
});
