import type { Draft } from '../../engine/changes/change.ts';
import { contentOf } from '../../engine/files/content.ts';
import { isRecord } from '../layout.ts';

type Write = Parameters<Draft['write']>;

const MOST_LISTED = 40;

/** A draft within a draft: what is written to it can be shown, and then kept or dropped. */
export class Rehearsal implements Draft {
  private readonly writes = new Map<string, Write | undefined>();

  constructor(private readonly real: Draft) {}

  get batch() {
    return this.real.batch;
  }

  async read(path: string) {
    const [before, write] = [await this.real.read(path), this.writes.get(path)];
    if (!this.writes.has(path)) return before;
    return write && contentOf(write[1], write[2]?.executable ?? before?.executable);
  }

  write(...write: Write): void {
    this.writes.set(write[0], write);
  }

  remove(path: string): void {
    this.writes.set(path, undefined);
  }

  /** As it was before the rehearsal. */
  isFolder(path: string): boolean {
    return this.real.isFolder(path);
  }

  get written(): string[] {
    return [...this.writes].flatMap(([path, write]) => (write ? path : []));
  }

  keep(): void {
    for (const [path, write] of this.writes) write ? this.real.write(...write) : this.real.remove(path);
  }

  /** Every change to a file as a diff, and then the files that go. Empty if nothing would change. */
  async describe(): Promise<string> {
    const sides = [];
    for (const path of this.written)
      sides.push({ path, before: await this.real.read(path), after: await this.read(path) });
    const { patchesOf } = await import('../../engine/history/patches.ts');
    const diffs = (await patchesOf(sides)).filter(
      ({ path, status }) => status !== 'added' || !isRecord(path),
    );
    const movedTo = new Map([...this.writes].map(([path, write]) => [write?.[2]?.from, path]));
    const removed = [...this.writes].flatMap(([path, write]) => (write ? [] : path));
    const more = removed.length > MOST_LISTED ? [`and ${removed.length - MOST_LISTED} more`] : [];
    return [
      ...diffs.map(({ path, status, patch }) => patch.trimEnd() || `${status} ${path}`),
      ...removed
        .slice(0, MOST_LISTED)
        .map((path) => (movedTo.has(path) ? `moved ${path} to ${movedTo.get(path)}` : `removed ${path}`)),
      ...more,
    ].join('\n');
  }
}
