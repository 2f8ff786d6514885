import { expect, onTestFinished, test, vi } from 'vitest';
import { Countdown } from '../../../src/team/tasks/countdown.ts';

test('the time that a task waits for the user does not count towards its timeout', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const due = vi.fn();
  const countdown = new Countdown(1000, due);
  countdown.run();
  vi.advanceTimersByTime(600);
  countdown.hold();
  vi.advanceTimersByTime(60_000);
  countdown.run();
  vi.advanceTimersByTime(399);
  expect(due).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(due).toHaveBeenCalledOnce();
});
