import { createContext, Script } from 'node:vm';

const LIMIT_MS = 2000;
const context = createContext({});
const call = new Script('work()');

/** A pattern can backtrack for years, and only a script's time limit interrupts one. */
export function inTime<T>(work: () => T): T {
  context.work = work;
  try {
    return call.runInContext(context, { timeout: LIMIT_MS });
  } catch (error) {
    const isLate = Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw isLate ? new SlowPatternError('the pattern takes too long to match. Use a simpler one.') : error;
  } finally {
    context.work = undefined;
  }
}

export class SlowPatternError extends Error {
  override readonly name = 'SlowPatternError';
}
