import { expect, test } from 'vitest';
import type { BrainKind } from '../../src/brains/settings.ts';
import { call, setUp } from './harness.ts';

test.each<[BrainKind, string | undefined, string | undefined, string]>([
  ['anthropic', undefined, undefined, 'claude-sonnet-5-5'],
  ['anthropic', undefined, 'inherit', 'claude-sonnet-5-5'],
  ['anthropic', undefined, 'Opus', 'claude-opus-5-5'],
  ['anthropic', undefined, 'anthropic/claude-haiku-4-5', 'claude-haiku-4-5'],
  ['anthropic', undefined, 'gpt-5', 'claude-sonnet-5-5'],
  ['anthropic', 'own', 'opus', 'own'],
  ['openai', undefined, 'opus', 'gpt-6.1-sol'],
  ['openai', undefined, 'o3', 'o3'],
  ['openai-compatible', 'qwen3', 'sonnet', 'qwen3'],
])('%s with model %s and an agent that wants %s asks for %s', async (kind, model, wish, expected) => {
  const { server, run } = await setUp([{ text: 'Hi' }], { kind, model });
  expect((await run({ model: wish })).events.at(-1)).toMatchObject({ type: 'done', model: expected });
  expect(server.requests[0]?.model).toBe(expected);
});

test('Anthropic is asked to cache the instructions, and the dialog up to its newest step', async () => {
  const { server, run } = await setUp([{ calls: [call('a')] }, { text: 'Done' }], { kind: 'anthropic' });
  await run();
  const cached = { cache_control: { type: 'ephemeral' } };
  expect(server.requests[0]?.body).toMatchObject({ system: [cached], messages: [{ content: [cached] }] });
  expect(server.requests[1]?.body).toMatchObject({ messages: [{}, {}, { content: [cached] }] });
  expect(JSON.stringify(server.requests[1]?.body).match(/cache_control/g)).toHaveLength(2);
});

test('OpenAI is asked to store nothing, and to leave optional arguments optional', async () => {
  const { server, run } = await setUp([{ text: 'One', calls: [call('a')] }, { text: 'Two' }], {
    kind: 'openai',
    model: undefined,
  });
  await run();
  expect(server.requests[1]?.body).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    tools: [{ strict: false, parameters: { required: ['text'] } }],
  });
  expect(JSON.stringify(server.requests[1]?.body)).not.toContain('item_reference');
});

test('DeepSeek gets its reasoning back with its tool calls, and the user does not see it', async () => {
  const steps = [{ reasoning: 'I should note it.', calls: [call('a')] }, { text: 'Noted' }];
  const { server, run } = await setUp(steps, { kind: 'openai-compatible', model: 'deepseek-v4-flash' });
  const { text } = await run({
    messages: [
      { role: 'user', text: 'Hi' },
      { role: 'assistant', text: 'Hello' },
      { role: 'user', text: 'Note a' },
    ],
  });
  expect(text).toBe('Noted');
  expect(server.requests[1]?.body.messages).toMatchObject([
    { role: 'system' },
    { role: 'user' },
    { role: 'assistant', reasoning_content: ' ' },
    { role: 'user' },
    { role: 'assistant', reasoning_content: 'I should note it.' },
    { role: 'tool' },
  ]);
});
