/** Tries items together, and halves what fails, so that one bad file holds up no other. */
export async function eachThatCan<T>(
  items: T[],
  attempt: (items: T[]) => Promise<void>,
  failed: (item: T, error: unknown) => void,
): Promise<void> {
  const [first] = items;
  if (first === undefined) return;
  try {
    await attempt(items);
  } catch (error) {
    if (items.length === 1) return failed(first, error);
    const half = Math.ceil(items.length / 2);
    await eachThatCan(items.slice(0, half), attempt, failed);
    await eachThatCan(items.slice(half), attempt, failed);
  }
}
