import { ClassicLevel } from 'classic-level';
import { CrewfoldError, codeOf, messageOf } from '../errors.ts';
import { decode, encode } from './encoding.ts';
import type { StateStore, StateWrites } from './state-store.ts';

type Level = ClassicLevel<string, Uint8Array>;

/** The disk side of the state port. It is also a lock: one process at a time, and a dead one keeps nothing. */
export class LevelState implements StateStore {
  private reopening: Promise<void> | undefined;
  private failed = false;

  private constructor(private readonly db: Level) {}

  /** Rejects with the code `locked` while another process has the state open. */
  static async open(location: string): Promise<LevelState> {
    const db: Level = new ClassicLevel(location, { valueEncoding: 'view', cacheSize: 2 * 1024 * 1024 });
    await db.open().catch((error) => Promise.reject(stateError(location, error)));
    return new LevelState(db);
  }

  async get<T>(key: string): Promise<T | undefined> {
    const [value] = await this.getMany<T>([key]);
    return value;
  }

  async getMany<T>(keys: string[]): Promise<(T | undefined)[]> {
    if (this.db.status !== 'open') await this.reopen();
    return keys.map((key) => {
      const bytes = this.db.getSync(key);
      return bytes && decode<T>(bytes);
    });
  }

  async entries<T>(prefix: string): Promise<[string, T][]> {
    if (this.db.status !== 'open') await this.reopen();
    const range = { gte: prefix, lt: `${prefix}\u{10ffff}`, highWaterMarkBytes: 1024 * 1024 };
    const entries = await this.db.iterator(range).all();
    return entries.map(([key, bytes]) => [key.slice(prefix.length), decode<T>(bytes)]);
  }

  async write(writes: StateWrites): Promise<void> {
    // After a failed write LevelDB's log has a torn record, and what is added behind it may not be read back.
    if (this.failed) await this.reopen();
    const batch = this.db.batch();
    for (const [key, value] of writes) {
      if (value === undefined) batch.del(key);
      else batch.put(key, encode(value));
    }
    try {
      await batch.write({ sync: true });
    } catch (error) {
      this.failed = true;
      throw stateError(this.db.location, error);
    }
  }

  close(): Promise<void> {
    return this.db.close();
  }

  private reopen(): Promise<void> {
    if (!this.failed) return Promise.reject(new CrewfoldError('failed', 'closed', 'The folder was closed.'));
    this.reopening ??= (async () => {
      try {
        await this.db.close();
        await this.db.open();
        this.failed = false;
      } catch (error) {
        throw stateError(this.db.location, error);
      } finally {
        this.reopening = undefined;
      }
    })();
    return this.reopening;
  }
}

function stateError(location: string, error: unknown): CrewfoldError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  if (codeOf(cause) === 'LEVEL_LOCKED') {
    return new CrewfoldError('unavailable', 'locked', 'Another process has this folder open.');
  }
  if (/no space|quota/i.test(messageOf(cause))) {
    const message = `The disk that holds ${location} is full; free some space and try again. Nothing was lost.`;
    return new CrewfoldError('failed', 'disk-full', message);
  }
  const remedy = codeOf(cause) === 'LEVEL_CORRUPTION' ? ' Deleting that folder loses no content.' : '';
  return new CrewfoldError(
    'failed',
    'state-error',
    `Cannot use the state in ${location}: ${messageOf(cause)}.${remedy}`,
  );
}
