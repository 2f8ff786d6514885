import { createContext, Script } from 'node:vm';

const context = createContext({});
const call = new Script('work()');
const FOR_PATTERNS = { seconds: 2, message: 'the pattern takes too long to match. Use a simpler one.' };

export class TooSlowError extends Error {
  override readonly name = 'TooSlowError';
}

/** A pattern or a parser can be made to block the hub for hours, and only a script's time limit interrupts one. */
export function inTime<T>(work: () => T, { seconds, message } = FOR_PATTERNS): T {
  context.work = work;
  try {
    return call.runInContext(context, { timeout: seconds * 1000 });
  } catch (error) {
    throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new TooSlowError(message) : error;
  } finally {
    context.work = undefined;
  }
}
