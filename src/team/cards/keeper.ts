import { Serial } from '../../engine/changes/serial.ts';
import { messageOf } from '../../engine/errors.ts';
import type { History } from '../../engine/history/history.ts';
import { type Books, settleCard } from './answer.ts';
import { allCards, stateOf } from './card.ts';

/** On the host: carries out the cards that were answered in their files, here or on another device. */
export class CardKeeper {
  private readonly rounds = new Serial();
  private readonly stops: (() => void)[];

  constructor(
    private readonly books: Books,
    private readonly history: History,
    private readonly warn: (message: string) => void,
  ) {
    const wake = () => void this.catchUp();
    const { views } = books.team;
    this.stops = [
      views.collection('inbox').subscribe(wake),
      views.collection('settings').subscribe(wake),
      history.onResume(wake),
    ];
  }

  catchUp(): Promise<void> {
    return this.rounds.run(async () => {
      for (const card of allCards(this.books.team)) {
        // While git has other files checked out, an answer in them is not today's.
        if (stateOf(card) !== 'answered' || this.history.pauseReason() || this.history.gitIsWorking())
          continue;
        await settleCard(this.books, card.id).catch((error) =>
          this.warn(`The card ${card.id} waits. ${messageOf(error)}`),
        );
      }
    });
  }

  close(): Promise<void> {
    for (const stop of this.stops) stop();
    return this.rounds.run(() => {});
  }
}
