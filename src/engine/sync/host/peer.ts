import { Serial } from '../../changes/serial.ts';
import type { Blobs } from '../../files/blobs.ts';
import { type HostMessage, inMessages, type Link, type News, send, weightOf } from '../protocol.ts';
import { Transfers } from '../transfers.ts';

/** With more than this waiting to leave, a replica is told what changed and asks for the content itself. */
const BACKLOG_BYTES = 8 * 1024 * 1024;

/** One connected replica, as the host sees it. */
export class Peer {
  /** Whether it has been sent every row so far, and so can take the next ones as they come. */
  current = false;
  private backlog = 0;

  readonly transfers: Transfers;
  /** Its messages, and the batches whose content has arrived since, in turn. */
  readonly work = new Serial();

  constructor(
    readonly device: string,
    readonly link: Link,
    blobs: Blobs | undefined,
  ) {
    this.transfers = new Transfers(blobs, link);
  }

  send(message: HostMessage): Promise<void> {
    return send(this.link, message);
  }

  /** Hands every message to the link before it returns, so that news stays in order. */
  async tell(news: News[]): Promise<void> {
    await Promise.all(
      [...inMessages(news, weightOf)].map(async (run) => {
        const weight = run.reduce((sum, item) => sum + weightOf(item), 0);
        this.backlog += weight;
        await this.send({ type: 'news', news: run });
        this.backlog -= weight;
      }),
    );
  }

  get isSlow(): boolean {
    return this.backlog > BACKLOG_BYTES;
  }
}

export const withoutContent = ({ bytes: _bytes, update: _update, onto: _onto, ...rest }: News): News => rest;
