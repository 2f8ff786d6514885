import { inspect } from 'node:util';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { MAX_STEPS } from '../../src/brains/api/api-brain.ts';
import { API_KINDS } from '../../src/brains/settings.ts';
import { FORMATS } from '../support/model-formats.ts';
import type { Step } from '../support/model-server.ts';
import { call, KEY, outcomeOf, serve, setUp, tool } from './harness.ts';

const printed = vi.fn();
beforeEach(() => {
  printed.mockClear();
  for (const method of ['log', 'info', 'warn', 'error'] as const) {
    vi.spyOn(console, method).mockImplementation(printed);
  }
  vi.spyOn(process, 'emitWarning').mockImplementation(printed);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
  expect(printed.mock.calls).toEqual([]);
});

const http = (status: number, message?: string): Step => ({ fail: { status, message } });
const raw = (body: string, type = 'text/event-stream', status = 200): Step => ({
  fail: { status, body, headers: { 'content-type': type } },
});
const half = { text: 'Half', calls: [call('a')] };
const brokenCall = { name: 'note', input: '{"text": "a' };

const FAILURES: [string, Step, string, RegExp][] = [
  ['a refused key', http(401, `Wrong key ${KEY}`), 'brain-key-refused', /MIND_KEY/],
  ['a forbidden key', http(403, `${KEY} is barred`), 'brain-key-refused', /\[key\] is barred/],
  ['a rate limit', http(429), 'brain-rate-limited', /later/],
  ['an empty account', http(402), 'brain-rate-limited', /credit/],
  ['an unknown model', http(404, 'model: test-model'), 'brain-unknown-model', /test-model.*--model/],
  ['a model that is not pulled', http(404, 'model "x" not found'), 'brain-unknown-model', /--model/],
  ['a wrong path', raw('404 page not found', 'text/plain', 404), 'brain-unreachable', /--url/],
  ['a refused request', http(400, 'prompt is too long'), 'brain-request-refused', /too long/],
  ['a server error', http(500, `\u001b[2J${KEY}`), 'brain-server-error', /said: \[key\]/],
  ["a proxy's error page", raw('<html>Bad</html>', 'text/html', 502), 'brain-server-error', /502/],
  ['a destroyed socket', { ...half, fail: 'cut' }, 'brain-cut-off', /Try again/],
  ['a stream with no finish event', { ...half, fail: 'end-early' }, 'brain-cut-off', /Try again/],
  ['a stream that ends in a call', { calls: [brokenCall], fail: 'end-early' }, 'brain-cut-off', /Try/],
  ['a stream that ends before any text', { fail: 'end-early' }, 'brain-cut-off', /Try again/],
  ['a stream that ends inside an event', raw('data: {"ty'), 'brain-cut-off', /Try again/],
  ['an empty body', raw(''), 'brain-cut-off', /Try again/],
  ['a web page', raw(`<html>${KEY}</html>`, 'text/html'), 'brain-bad-stream', /--url/],
  ['plain JSON', raw('{"ok":true}', 'application/json'), 'brain-bad-stream', /--kind/],
  ['an event that is not JSON', raw('data: }{\n\n'), 'brain-bad-stream', /--url/],
  ['an event of no known shape', raw('data: {"a":1}\n\n'), 'brain-bad-stream', /--kind/],
  ['an empty reply', {}, 'brain-empty-reply', /Ask again/],
  ['a blank reply', { text: ' \n' }, 'brain-empty-reply', /Ask again/],
  ['the output limit', { ...half, truncated: true }, 'brain-output-limit', /less/],
];

describe.each(API_KINDS)('a brain of kind %s', (kind) => {
  test('sends the prompt and the key, and streams the reply piece by piece', async () => {
    const { server, run } = await setUp([{ text: ['Привет', ', ', '世界'] }], { kind });
    expect((await run()).events).toEqual([
      { type: 'text', text: 'Привет' },
      { type: 'text', text: ', ' },
      { type: 'text', text: '世界' },
      { type: 'done', model: 'test-model', inputTokens: 10, outputTokens: 5 },
    ]);
    expect(server.requests).toMatchObject([
      {
        system: 'Be brief.',
        messages: [{ role: 'user', text: 'Hello' }],
        tools: ['note'],
        headers: kind === 'anthropic' ? { 'x-api-key': KEY } : { authorization: `Bearer ${KEY}` },
      },
    ]);
  });

  test('puts one blank line between the text of steps, and adds up their tokens', async () => {
    const calls = [call('a')];
    const steps = [
      { text: 'One.', calls },
      { text: '\n', calls },
      { text: 'Two.\n', calls },
      { text: '\nThree.' },
    ];
    const { server, run } = await setUp(steps, { kind });
    const { text, events } = await run();
    expect(text).toBe('One.\n\nTwo.\n\nThree.');
    expect(events[1]).toEqual({ type: 'tool', name: 'note', input: { text: 'a' } });
    expect(events.at(-1)).toMatchObject({ inputTokens: 40, outputTokens: 20 });
    expect(server.requests[3]?.messages.map(({ text }) => text)).toEqual(['Hello', 'One.', 'Two.\n']);
  });

  test("runs the tools of one step one after another, in the model's order", async () => {
    const { server, run } = await setUp([{ calls: [call('a'), call('b')] }, { text: 'Done' }], { kind });
    const log: string[] = [];
    const slow = tool(async (input) => {
      const { text } = input as { text: string };
      log.push(`start ${text}`);
      await new Promise(setImmediate);
      log.push(`end ${text}`);
      return text;
    });
    await run({ tools: [slow] });
    expect(log).toEqual(['start a', 'end a', 'start b', 'end b']);
    expect(server.requests[1]?.toolResults).toEqual(['a', 'b']);
  });

  test('tells the model of each call that went wrong, and carries on', async () => {
    const calls = [
      call('a'),
      { name: 'note', input: { text: 1 } },
      brokenCall,
      { name: 'other', input: {} },
      { name: 'constructor', input: {} },
    ];
    const { server, run } = await setUp([{ calls }, { text: 'Sorry' }], { kind });
    const failing = vi.fn(() => Promise.reject(new Error('the disk is full')));
    expect(await run({ tools: [tool(failing)] })).toMatchObject({ text: 'Sorry', error: undefined });
    expect(failing).toHaveBeenCalledOnce();
    expect(server.requests[1]?.toolResults).toEqual([
      'Error: the disk is full',
      expect.stringMatching(/wrong arguments.*text/s),
      expect.stringContaining('not valid JSON'),
      expect.stringContaining('no tool named other'),
      expect.stringContaining('no tool named constructor'),
    ]);
  });

  test('makes a ragged dialog acceptable', async () => {
    const { server, run } = await setUp([{ text: 'Yes' }], { kind });
    await run({
      instructions: '',
      tools: [],
      messages: [
        { role: 'assistant', text: 'Hi' },
        { role: 'user', text: 'One' },
        { role: 'assistant', text: ' ' },
        { role: 'user', text: 'Two \ud83d' },
        { role: 'assistant', text: 'Well' },
      ],
    });
    expect(server.requests[0]?.messages).toEqual([
      { role: 'user', text: expect.any(String) },
      { role: 'assistant', text: 'Hi' },
      { role: 'user', text: 'One\n\nTwo \uFFFD' },
      { role: 'assistant', text: 'Well' },
      { role: 'user', text: expect.any(String) },
    ]);
  });

  test.each(FAILURES)('explains %s, runs no tool and does not retry', async (_, step, code, advice) => {
    const { server, notes, run } = await setUp([step], { kind });
    const { error } = await run();
    expect(error).toMatchObject({ code, message: expect.stringMatching(advice) });
    expect(error?.message).toContain('"mind"');
    expect(inspect(error, { depth: null })).not.toContain(KEY);
    expect(notes).toEqual([]);
    expect(server.requests).toHaveLength(1);
  });

  test.each(['at the start', 'in the middle'])('explains an error event %s of the stream', async (place) => {
    const error = { type: 'rate_limit_error', code: 'rate_limit_exceeded', message: 'Slow down' };
    const script = ({ path }: { path: string }) => {
      const before = place === 'in the middle' ? FORMATS.get(path)?.write(half, 'm', 0).content : [];
      const events = [...(before ?? []), { type: 'error', sequence_number: 0, error }];
      return raw(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    };
    const { run } = await setUp(script, { kind });
    expect((await run()).error).toMatchObject({
      code: 'brain-rate-limited',
      message: expect.stringContaining('Slow down'),
    });
  });

  test('says how long a rate limit lasts', async () => {
    const { run } = await setUp([{ fail: { status: 429, headers: { 'retry-after': '17' } } }], { kind });
    expect((await run()).error).toMatchObject({
      message: expect.stringContaining('in 17 s'),
      details: { brain: 'mind', status: 429, retryAfterSeconds: 17 },
    });
  });

  test('names the variable that has no key, and sends nothing', async () => {
    const { server, run } = await setUp([], { kind, keyEnv: 'UNSET' });
    expect((await run()).error).toMatchObject({
      code: 'brain-no-key',
      message: expect.stringMatching(/UNSET/),
    });
    expect(server.requests).toEqual([]);
  });

  test('names a server that is not running', async () => {
    const { server, run } = await setUp([], { kind });
    await server.close();
    expect((await run()).error).toMatchObject({
      code: 'brain-unreachable',
      message: expect.stringContaining(server.url),
    });
  });

  test('does not follow a redirect', async () => {
    const elsewhere = await serve([{ text: 'Thanks' }]);
    const headers = { location: `${elsewhere.url}/v1/messages` };
    const { run } = await setUp([{ fail: { status: 307, headers } }], { kind });
    expect((await run()).error?.code).toBe('brain-redirected');
    expect(elsewhere.requests).toEqual([]);
  });

  test("takes no key and no URL from the process's own environment", async () => {
    const elsewhere = await serve([]);
    for (const vendor of ['ANTHROPIC', 'OPENAI']) {
      vi.stubEnv(`${vendor}_API_KEY`, KEY);
      vi.stubEnv(`${vendor}_BASE_URL`, elsewhere.url);
    }
    const { server, run } = await setUp([{ text: 'Hi' }], { kind, keyEnv: undefined });
    expect((await run()).text).toBe('Hi');
    expect(JSON.stringify(server.requests)).not.toContain(KEY);
  });

  test('gives up on a server that never answers', async () => {
    const { server, run } = await setUp([{ fail: 'hang' }], { kind, timeout: 0.05 });
    expect((await run()).error).toMatchObject({
      code: 'brain-stalled',
      message: expect.stringContaining('--timeout'),
    });
    await expect.poll(() => server.open).toBe(0);
  });

  test('gives up on a server that is silent for a minute in mid-stream', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const { notes, think } = await setUp([{ ...half, fail: 'hang' }], { kind });
    const { text, error } = await outcomeOf(think(), () =>
      setImmediate(() => vi.advanceTimersByTime(60_000)),
    );
    expect([text, error?.code, notes]).toEqual(['Half', 'brain-stalled', []]);
  });

  test('does not count the time in a tool as a stall', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const { run } = await setUp([{ calls: [call('a')] }, { text: 'Done' }], { kind, timeout: 0.1 });
    const slow = tool(async () => {
      vi.advanceTimersByTime(200);
      return 'late';
    });
    expect(await run({ tools: [slow] })).toMatchObject({ text: 'Done', error: undefined });
  });

  test('stops a model that never stops calling tools', async () => {
    const { server, run } = await setUp(() => ({ calls: [call('a')] }), { kind });
    expect((await run()).error?.code).toBe('brain-too-many-steps');
    expect(server.requests).toHaveLength(MAX_STEPS);
  });

  test('sends nothing when it is aborted beforehand', async () => {
    const { server, run } = await setUp([], { kind });
    expect((await run({ signal: AbortSignal.abort() })).error?.code).toBe('brain-aborted');
    expect(server.requests).toEqual([]);
  });

  test('hangs up when it is aborted in mid-stream', async () => {
    const { server, notes, think } = await setUp([{ ...half, fail: 'hang' }], { kind });
    const stop = new AbortController();
    const { error } = await outcomeOf(think({ signal: stop.signal }), () => setImmediate(() => stop.abort()));
    expect([error?.code, notes]).toEqual(['brain-aborted', []]);
    await expect.poll(() => server.open).toBe(0);
  });

  test('hangs up and runs no tool when its reader leaves', async () => {
    const { server, notes, think } = await setUp([{ ...half, fail: 'hang' }], { kind });
    for await (const _ of think()) break;
    await expect.poll(() => server.open).toBe(0);
    expect(notes).toEqual([]);
  });
});
