import type { Vault } from '../../device/vault.ts';
import type { Entry } from '../../device/vault-file.ts';
import { Serial } from '../../engine/changes/serial.ts';
import type { Endpoint } from '../api-client.ts';
import { retryDelay } from '../back-off.ts';
import { post } from '../history/host-calls.ts';

export const DEPOSITS_PER_CALL = 200;
export const GIVEN_UP_PER_CALL = 1000;
/** Well within the limit of a request, even with every character escaped. */
const CHARACTERS_PER_CALL = 200_000;
const ANSWER_MS = 10_000;

/** Takes what a replica's vault owes to its host, outside sync, until the host has acknowledged it. */
export class Courier {
  private readonly trips = new Serial();
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly vault: Vault,
    private readonly host: Endpoint,
    private readonly isConnected: () => boolean,
    private readonly closed: AbortSignal,
  ) {}

  /** Never rejects. What is not delivered stays owed, and is tried again while there is a connection. */
  deliver(): Promise<void> {
    return this.trips.run(async () => {
      clearTimeout(this.timer);
      try {
        for (let due = this.due(); due.length > 0; due = this.due()) await this.send(due);
        this.failures = 0;
      } catch {
        const again = () => this.isConnected() && this.deliver();
        this.timer = setTimeout(again, retryDelay(this.failures++)).unref();
      }
    });
  }

  private due(): Entry[] {
    const owed = this.closed.aborted ? [] : this.vault.entries.filter(({ owed }) => owed);
    let characters = 0;
    return owed.slice(0, DEPOSITS_PER_CALL).filter(({ value }, at) => {
      characters += value.length;
      return at === 0 || characters <= CHARACTERS_PER_CALL;
    });
  }

  private async send(due: Entry[]): Promise<void> {
    const deposits = due.map(({ formerNames: _, from: __, ...deposit }) => deposit);
    const givenUp = this.vault.gone.slice(-GIVEN_UP_PER_CALL);
    await post(this.host, 'vault/deposit', { deposits, givenUp }, [this.closed], ANSWER_MS);
    // A hub that has closed no longer owns the file.
    if (!this.closed.aborted) this.vault.mark(due, false);
  }
}
