import { afterEach, expect, test, vi } from 'vitest';
import type { BrainRequest } from '../../src/brains/brain.ts';
import type { BrainSettings } from '../../src/brains/settings.ts';
import type { Script, Step } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';
import { LIMITED } from './conformance.ts';
import { brainsOf, call, Mailbox, outcomeOf, PICTURE, requestOf, serve, tool } from './harness.ts';

afterEach(() => void vi.useRealTimers());

const http = (status: number, message?: string): Step => ({ fail: { status, message } });

/** Each run has new `Brains` on the same device state, as each command has when no hub is running. */
async function twoBrains(one: Script | Step[], two: Script | Step[], settings: Partial<BrainSettings> = {}) {
  const [first, second, folder] = [await serve(one), await serve(two), tempFolder()];
  const brains = () =>
    brainsOf(
      [
        { name: 'first', kind: 'anthropic', url: first.url, ...settings },
        { name: 'second', kind: 'openai-compatible', url: second.url, model: 'spare' },
      ],
      { folder },
    );
  const run = (request?: Partial<BrainRequest>, wanted?: string[]) =>
    outcomeOf(brains().think(wanted, requestOf(request)));
  return { first, second, brains, run };
}

test('the next brain is told what was said, done and steered, and a repeated call does not run again', async () => {
  const steering = new Mailbox();
  const { second, run } = await twoBrains(
    [
      { text: 'Noting.', calls: [call('a')] },
      { text: 'Half', fail: 'cut' },
    ],
    [{ calls: [call('a'), call('b'), call('b')] }, { text: 'Whole' }],
  );
  const notes: unknown[] = [];
  const note = tool(async (input) => {
    if (notes.push(input) === 1) steering.send('Also eggs');
    return `noted ${notes.length}`;
  });
  const { text, events, warnings } = await run({ tools: [note], steering });
  expect(text).toBe('Noting.\n\nHalf\n\nWhole');
  expect(warnings).toEqual(['The brain "first" was cut off. The next brain takes over.']);
  expect(events.filter(({ type }) => type === 'brain')).toMatchObject([
    { name: 'first' },
    { name: 'second' },
  ]);
  expect(second.requests[0]?.messages).toEqual([
    { role: 'user', text: 'Hello\n\nAlso eggs' },
    { role: 'assistant', text: expect.stringMatching(/"text":"a".*noted 1.*Noting\.\n\nHalf$/s) },
    { role: 'user', text: expect.stringContaining('do not repeat') },
  ]);
  expect(second.requests[1]?.toolResults).toEqual(['noted 1', 'noted 2', 'noted 3']);
});

test('a call that failed, or that only reads, runs afresh for the next brain', async () => {
  const calls = [call('a'), { name: 'look', input: { text: 'a' } }];
  const { second, run } = await twoBrains([{ calls }, LIMITED], [{ calls }, { text: 'Done' }]);
  const note = tool(vi.fn().mockRejectedValueOnce(new Error('busy')).mockResolvedValue('noted'));
  const look = tool(vi.fn().mockResolvedValueOnce('old').mockResolvedValue('new'));
  await run({ tools: [note, { ...look, name: 'look', onlyReads: true }] });
  expect(second.requests[1]?.toolResults).toEqual(['noted', 'new']);
});

test('a brain that stalls hands over', async () => {
  const { run } = await twoBrains([{ fail: 'hang' }], [{ text: 'Hi' }], { timeout: 0.05 });
  expect(await run()).toMatchObject({ text: 'Hi', warnings: [expect.stringContaining('stopped answering')] });
});

test('a limited brain is passed over in the same words until its limit ends, unless it is the only one', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const { first, run } = await twoBrains([LIMITED, LIMITED, { text: 'Back' }], () => ({ text: 'Spare' }));
  const { warnings } = await run();
  expect(await run()).toMatchObject({ text: 'Spare', warnings });
  expect(first.requests).toHaveLength(1);
  expect(await run({}, ['first'])).toMatchObject({ error: { code: 'brain-rate-limited' }, warnings: [] });
  vi.advanceTimersByTime(3601_000);
  expect(await run()).toMatchObject({ text: 'Back', warnings: [] });
});

test('when every brain fails, each cause is told', async () => {
  const { run } = await twoBrains([LIMITED], [http(500, 'Out of order')]);
  expect(await run()).toMatchObject({
    warnings: [expect.stringContaining('rate limit')],
    error: { code: 'brain-server-error', message: expect.stringMatching(/"second".*Out of order/) },
  });
});

test('a turn that was stopped is not handed over', async () => {
  const { second, run } = await twoBrains([], []);
  expect((await run({ signal: AbortSignal.abort() })).error?.code).toBe('brain-aborted');
  expect(second.requests).toEqual([]);
});

test('an exact model is for the first brain alone, and each brain is told what it is, as in the preview', async () => {
  const { first, second, brains, run } = await twoBrains([http(404, 'model: exact')], [{ text: 'Hi' }]);
  const wish = { exactModel: 'exact', depth: 'deep', instructions: 'Be brief.' } as const;
  await run(wish);
  const instructions =
    'Be brief.\n\nYou are thinking on the brain "first", with the model exact and high effort.';
  expect(await brains().preview(undefined, wish)).toEqual({
    brain: 'first',
    model: 'exact',
    effort: 'high',
    instructions,
  });
  expect(first.requests).toMatchObject([{ model: 'exact', system: instructions }]);
  expect(second.requests).toMatchObject([
    { model: 'spare', system: expect.stringMatching(/"second".*spare/) },
  ]);
});

test('an agent that names a retired model gets the default one', async () => {
  const { first, run } = await twoBrains([http(404, 'model: claude-2.1'), { text: 'Hi' }], []);
  expect((await run({ model: 'claude-2.1' })).events.at(-1)).toMatchObject({ model: 'claude-sonnet-5-5' });
  expect(first.requests[1]?.system).toContain('claude-sonnet-5-5');
});

test('a turn that has used a tool is never started again on another model', async () => {
  const { first, run } = await twoBrains([{ calls: [call('a')] }, http(404, 'model: claude-2.1')], []);
  expect((await run({ model: 'claude-2.1' }, ['first'])).error?.code).toBe('brain-unknown-model');
  expect(first.requests).toHaveLength(2);
});

test('a model that takes no effort and no image is asked again without them', async () => {
  const { second, run } = await twoBrains([], ({ body }) =>
    /reasoning_effort|image_url/.test(JSON.stringify(body)) ? http(400) : { text: 'Hi' },
  );
  const { events } = await run(
    { depth: 'fast', messages: [{ role: 'user', text: 'Look', images: [PICTURE] }] },
    ['second'],
  );
  expect(events.at(-1)).toEqual({ type: 'done', model: 'spare', inputTokens: 10, outputTokens: 5 });
  expect(second.requests[2]?.messages[0]?.text).toMatch(/Look.*cannot be shown images/s);
});
