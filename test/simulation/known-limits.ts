import { type Device, Replica } from './devices.ts';
import { wordsIn } from './texts.ts';

/** The cases in which sync is known to repeat words. None of them excuses a loss or a difference. */
export class KnownLimits {
  private didMove = false;
  private didForget = false;
  private moveWasHidden = false;
  /** Each holds a device's name and a word. */
  private readonly savedOn = new Set<string>();
  private readonly newerThanState: [device: string, word: string][] = [];

  /** A move that a device cannot tell from a deletion and a new file may leave the file under both names. */
  get mayCopyFiles(): boolean {
    return this.moveWasHidden || (this.didMove && this.didForget);
  }

  /** A replica whose state is older than its folder takes all of a file that is edited there for its own work. */
  mayDouble(word: string): boolean {
    return this.newerThanState.some(([name, newer]) => newer === word && this.savedOn.has(`${name} ${word}`));
  }

  saved(device: Device, text: string): void {
    for (const word of wordsIn(text)) this.savedOn.add(`${device.name} ${word}`);
    // The hub may have died with the move stored and not yet made on its disk.
    this.moveWasHidden ||= this.didMove && !device.queue;
  }

  moved(watched: boolean): void {
    this.didMove = true;
    this.moveWasHidden ||= !watched;
  }

  forgot(): void {
    this.didForget = true;
  }

  restoredStateAlone(device: Device, filesThen: Record<string, string>): void {
    if (!(device instanceof Replica)) return;
    for (const [path, text] of Object.entries(device.disk.files())) {
      const old = wordsIn(filesThen[path] ?? '');
      for (const word of wordsIn(text))
        if (!old.includes(word)) this.newerThanState.push([device.name, word]);
    }
  }
}
