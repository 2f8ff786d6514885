import { expect, onTestFinished, test } from 'vitest';
import { Steps } from '../../src/brains/cli/opencode-steps.ts';
import { Run } from '../../src/brains/cli/run.ts';
import { tempFolder } from '../support/temp.ts';

test('OpenCode is stopped after 101 requests, although none was cut off or called a tool', async () => {
  const settings = { name: 'mind', kind: 'opencode' as const, command: [process.execPath] };
  const run = new Run(settings, { env: {}, folder: tempFolder() });
  onTestFinished(() => run.end());
  const events = Array.from({ length: 200 }, (_, at) => {
    const info = { id: `m${at + 1}`, role: 'assistant' };
    return `data: ${JSON.stringify({ type: 'message.updated', properties: { info } })}\n\n`;
  });
  const steps = new Steps(run);
  await new Promise<void>(
    (stopped) => void steps.watch(new Response(events.join('')), async () => stopped()),
  );
  expect(() => steps.throwIfStopped()).toThrow(expect.objectContaining({ code: 'brain-too-many-steps' }));
  expect([await steps.shows('m101'), await steps.shows('m103')]).toEqual([true, false]);
});
