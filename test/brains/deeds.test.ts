import { expect, test } from 'vitest';
import { HandOver } from '../../src/brains/hand-over.ts';
import { requestOf, tool } from './harness.ts';

/** Returns a way to start the next brain of a task, whose one tool counts its runs. */
function task(padding = '') {
  let runs = 0;
  const handOver = new HandOver(
    requestOf({ isTask: true, tools: [tool(async () => `run ${++runs}${padding}`)] }),
  );
  return () => {
    const { tools, messages } = handOver.next();
    return { run: (text: string) => tools[0]?.run({ text }), account: String(messages[1]?.text) };
  };
}

test('in a task that was handed over, only a repeat of the last change gets the earlier result', async () => {
  const next = task();
  const first = next();
  for (const command of ['test', 'edit']) await first.run(command);
  const second = next();
  const results = [];
  for (const command of ['edit', 'test', 'edit']) results.push(await second.run(command));
  expect(results).toEqual(['run 2', 'run 3', 'run 4']);
  expect(await next().run('test')).toBe('run 5');
});

test('the next brain of a long task is told its newest calls in full, and the older ones in brief', async () => {
  const padding = '.'.repeat(40_000);
  const next = task(padding);
  const first = next();
  for (let step = 0; step < 300; step++) await first.run('read');
  const { account } = next();
  expect(account).toMatch(/100 earlier calls are left out.*run 101\./s);
  expect(account).toContain(`run 300${padding}`);
  expect(account.length).toBeLessThan(130_000);
});
