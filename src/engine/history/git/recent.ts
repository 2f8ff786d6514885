/** Keeps the most recently used values, up to a total size. */
export class Recent<T extends { readonly body: Buffer }> {
  private readonly values = new Map<string, T>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  get(key: string): T | undefined {
    const value = this.values.get(key);
    if (value) {
      this.values.delete(key);
      this.values.set(key, value);
    }
    return value;
  }

  set(key: string, value: T): void {
    if (this.values.has(key) || costOf(value) > this.maxBytes) return;
    this.values.set(key, value);
    this.bytes += costOf(value);
    for (const [oldest, old] of this.values) {
      if (this.bytes <= this.maxBytes) break;
      this.values.delete(oldest);
      this.bytes -= costOf(old);
    }
  }
}

/** A small body still costs its wrappers. */
const costOf = (value: { readonly body: Buffer }): number => value.body.length + 512;
