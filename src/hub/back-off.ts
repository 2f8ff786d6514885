const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 5000;

/** Doubles with each failure. Up to half is left to chance, so that devices do not all return at once. */
export function retryDelay(failures: number, random = Math.random): number {
  return Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS) * (1 - random() / 2);
}
