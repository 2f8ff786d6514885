import { expect, test } from 'vitest';
import type { BrainRequest } from '../../../src/brains/brain.ts';
import { schemaOf } from '../../../src/brains/tools.ts';
import { setOffer } from '../../../src/device/offer.ts';
import { described, standIns } from '../../../src/hub/machines/wire/tools.ts';
import { TOOLS } from '../../../src/team/turns/toolbox.ts';
import { call, Mailbox, outcomeOf, requestOf, serve, tool } from '../../brains/harness.ts';
import { apiAt, startHost } from './hubs.ts';

async function setUp(script: Parameters<typeof serve>[0]) {
  const [model, spare] = [await serve(script), await serve(() => ({ text: 'Spare.' }))];
  const host = await startHost([apiAt(spare.url, 'spare')]);
  const laptop = await host.add('laptop', [apiAt(model.url)]);
  const run = (request: Partial<BrainRequest> = {}, onEvent?: Parameters<typeof outcomeOf>[1]) =>
    outcomeOf(host.machines.think(undefined, ['mind@laptop', 'spare'], requestOf(request)), onEvent);
  return { model, spare, laptop, run };
}

test('a model on another machine is shown the same schemas of the hub’s tools', () => {
  const tools = TOOLS.map((each) => ({ ...each, run: async () => '' }));
  const sent = JSON.parse(JSON.stringify(described(tools)));
  expect(standIns(sent, async () => '').map(schemaOf)).toEqual(tools.map(schemaOf));
});

test('tools run on the host with checked arguments, and a message in mid-turn reaches the model', async () => {
  const steering = new Mailbox();
  const { model, run } = await setUp([
    { calls: [{ name: 'note', input: { text: 5 } }, call('a')] },
    { text: 'Done' },
  ]);
  const note = tool(async (input) => {
    steering.send('Also eggs');
    return JSON.stringify(input);
  });
  const { events } = await run({ tools: [note], steering });
  expect(events.map(({ type }) => type)).toEqual(['brain', 'tool', 'tool', 'text', 'done']);
  expect(events.at(-1)).toMatchObject({ inputTokens: 20, outputTokens: 10 });
  expect(model.requests[1]?.toolResults).toEqual([
    expect.stringMatching(/wrong arguments for note.*text/s),
    '{"text":"a"}',
  ]);
  expect(model.requests[1]?.messages.at(-1)?.text).toBe('Also eggs');
});

test('stopping a turn hangs up on the model there, and hands nothing over', async () => {
  const { model, spare, run } = await setUp([{ text: 'Part', fail: 'hang' }]);
  const stop = new AbortController();
  const { error } = await run({ signal: stop.signal }, ({ type }) => type === 'text' && stop.abort());
  expect(error?.code).toBe('brain-aborted');
  await expect.poll(() => model.open).toBe(0);
  expect(spare.requests).toEqual([]);
});

test('withdrawing a brain ends its turn at once, and the next one takes over', async () => {
  const { model, laptop, run } = await setUp([{ text: 'Part', fail: 'hang' }]);
  const withdraw = () => setOffer(laptop.device, { brains: [], folders: [] });
  expect(await run({}, ({ type }) => type === 'text' && withdraw())).toMatchObject({
    text: 'Part\n\nSpare.',
    warnings: [expect.stringContaining('"mind@laptop" is no longer offered')],
  });
  await expect.poll(() => model.open).toBe(0);
});

test('a brain there that hits a rate limit rests as any other', async () => {
  const { model, run } = await setUp(() => ({ fail: { status: 429, headers: { 'retry-after': '600' } } }));
  for (const _turn of [1, 2])
    expect((await run()).warnings).toEqual([expect.stringContaining('"mind@laptop" has hit a rate limit')]);
  expect(model.requests).toHaveLength(1);
});

test('a turn that cannot be sent is refused, and the link stays', async () => {
  const { model, run } = await setUp(() => ({ text: 'Here.' }));
  expect((await run({ instructions: 'x'.repeat(65 * 2 ** 20) })).text).toBe('Spare.');
  expect((await run({ exactModel: '--help' })).text).toBe('Spare.');
  expect((await run()).text).toBe('Here.');
  expect(model.requests).toHaveLength(1);
});
