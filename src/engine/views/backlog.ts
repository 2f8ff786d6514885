import type { ChangeQueue } from '../changes/change.ts';
import type { Content } from '../files/content.ts';

const CHUNK = 200;
const QUIET_MS = 500;

/** Files that the views have yet to read. They are read between changes, once no more are being added. */
export class Backlog {
  private readonly paths: string[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly queue: Pick<ChangeQueue, 'contents' | 'between'>,
    private readonly read: (path: string, content: Content) => Promise<void>,
  ) {}

  add(paths: Iterable<string>): void {
    for (const path of paths) this.paths.push(path);
    clearTimeout(this.timer);
    // What fails stays, and the next caller of `clear` hears why.
    this.timer = setTimeout(() => this.clear().catch(() => {}), QUIET_MS);
  }

  /** Reads what has been added so far, as it is now. */
  async clear(): Promise<void> {
    clearTimeout(this.timer);
    for (let left = this.paths.length; left > 0; left -= CHUNK)
      await this.queue.between(() => this.readSome());
  }

  private async readSome(): Promise<void> {
    const paths = this.paths.slice(0, CHUNK);
    for (const [index, content] of (await this.queue.contents(paths)).entries())
      if (content) await this.read(paths[index] as string, content);
    this.paths.splice(0, paths.length);
  }
}
