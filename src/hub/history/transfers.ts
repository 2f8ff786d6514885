import { CrewfoldError } from '../../engine/errors.ts';
import type { Hub } from '../hub.ts';

/** Streams of history that span several requests: one for each device, gone with the hub. */
export class Transfers<Stream> {
  private readonly open = new WeakMap<Hub, Map<string, { tip: string; next: number; stream: Stream }>>();

  /** Does `work` on piece `index` of a device's stream. The first piece starts it; a failure or the last ends it. */
  async step<T extends { last: boolean }>(
    hub: Hub,
    { device, tip, index }: { device: string; tip: string; index: number },
    start: () => Stream,
    work: (stream: Stream) => Promise<T>,
  ): Promise<T> {
    const streams = this.open.get(hub) ?? new Map();
    this.open.set(hub, streams);
    const transfer = index === 0 ? { tip, next: 0, stream: start() } : streams.get(device);
    streams.delete(device);
    if (transfer?.tip !== tip || transfer.next !== index) {
      throw new CrewfoldError(
        'conflict',
        'transfer-lost',
        'The transfer was interrupted, and will start again.',
      );
    }
    const result = await work(transfer.stream);
    if (!result.last) streams.set(device, { ...transfer, next: index + 1 });
    return result;
  }
}
