/** The position of the first of `size` sorted keys that is not before `key`. */
export function firstFrom(key: string, size: number, keyAt: (position: number) => string): number {
  let [low, high] = [0, size];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
