import { describe, expect, test } from 'vitest';
import type { ModelRequest } from '../support/model-server.ts';
import { call, setUp, tool } from './harness.ts';

const sizeOf = ({ body }: ModelRequest) => JSON.stringify(body).length;

/** Works for `steps` steps, on a model that takes `context` characters. */
async function longTask(kind: 'anthropic' | 'openai' | 'openai-compatible', steps: number, context: number) {
  let done = 0;
  const { server, run } = await setUp(
    (request) => {
      if (sizeOf(request) > context) return { fail: { status: 400, message: 'prompt is too long' } };
      return done < steps ? { calls: [call('y'.repeat(2000))] } : { text: 'Done' };
    },
    { kind },
  );
  const outcome = await run({
    isTask: true,
    tools: [tool(async () => `${'x'.repeat(20_000)} end ${++done}`)],
  });
  return { ...outcome, requests: server.requests, last: JSON.stringify(server.requests.at(-1)?.body) };
}

describe.each(['anthropic', 'openai', 'openai-compatible'] as const)('a task on %s', (kind) => {
  test('takes more steps than a turn, and keeps its prompt and newest results', async () => {
    const { text, requests, last } = await longTask(kind, 30, 260_000);
    expect([text, requests.length]).toEqual(['Done', 31]);
    expect(last).toMatch(/Hello.*dropped to save room.* end 29.* end 30/);
  });

  test('learns from a refusal that its model takes less, and never parts a call from its result', async () => {
    const { text, requests, last } = await longTask(kind, 30, 12_000);
    expect(text).toBe('Done');
    expect(requests.length).toBeLessThan(36);
    expect(last.match(/yyy\\+n/g)?.length).toBe(last.match(/xxx\\+n/g)?.length);
  });
});

test('a task whose prompt alone is too long fails at once', async () => {
  const { error, requests } = await longTask('anthropic', 1, 10);
  expect([error?.code, requests.length]).toEqual(['brain-request-refused', 1]);
});
