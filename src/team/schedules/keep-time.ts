/** A timer stands still while the machine sleeps, and knows nothing of a clock that is set. So none is longer. */
const LONGEST_WAIT_MS = 10_000;
const RETRY_MS = 5000;

/** Calls `look` at the time that it last resolved to, and after each nudge, until `signal` ends it. */
export function keepTime(look: () => Promise<number>, signal: AbortSignal, failed: (error: unknown) => void) {
  let isNudged = false;
  let endWait = () => {};
  const nudge = () => {
    isNudged = true;
    endWait();
  };

  async function run(): Promise<void> {
    while (!signal.aborted) {
      isNudged = false;
      const again = await look().catch((error) => {
        failed(error);
        return Date.now() + RETRY_MS;
      });
      const wait = isNudged ? 0 : Math.min(again - Date.now(), LONGEST_WAIT_MS);
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.max(wait, 0));
        endWait = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
  }

  signal.addEventListener('abort', nudge, { once: true });
  return { nudge, ended: run() };
}
