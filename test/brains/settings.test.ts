import { expect, test } from 'vitest';
import { BrainSettings } from '../../src/brains/settings.ts';

const parse = (fields: object) => BrainSettings.safeParse({ name: 'mind', kind: 'openai', ...fields });

test.each([
  {},
  { kind: 'openai-compatible', url: 'http://localhost:11434', model: 'qwen3:8b', timeout: 300 },
  { keyEnv: 'MY_COMPANY_OPENAI_API_KEY_FOR_STAGING_2' },
  { keyEnv: 'my_key' },
])('the settings %j are accepted', (fields) => {
  expect(parse(fields).error).toBeUndefined();
});

test.each([
  [{ kind: 'gemini' }, /anthropic, openai or openai-compatible/],
  [{ name: 'api:*' }, /name/],
  [{ kind: 'openai-compatible', model: 'm' }, /--url/],
  [{ kind: 'openai-compatible', url: 'http://localhost' }, /--model/],
  [{ url: 'localhost:11434' }, /http:\/\//],
  [{ url: 'file:///models' }, /http:\/\//],
  [{ kind: 'acp' }, /--command/],
  [{ kind: 'acp', command: [] }, /--command/],
  [{ command: ['x'] }, /--kind acp/],
  [{ kind: 'codex', keyEnv: 'KEY' }, /own login/],
  [{ timeout: 0 }, /seconds/],
  [{ timeout: Number.NaN }, /seconds/],
  [{ timeout: 301 }, /at most 300/],
])('the settings %j are refused with a way out', (fields, advice) => {
  expect(parse(fields).error?.issues.map(({ message }) => message)).toEqual([expect.stringMatching(advice)]);
});

test.each([
  { keyEnv: 'sk-ant-hunter2' },
  { keyEnv: `gsk_${'hunter2'.repeat(4)}` },
  { url: 'https://me:hunter2@example.test' },
  { url: 'https://example.test/v1?api_key=hunter2' },
])('a key in %j is refused and not repeated', (fields) => {
  const { error } = parse(fields);
  expect(error).toBeDefined();
  expect(error?.message).not.toContain('hunter2');
});
