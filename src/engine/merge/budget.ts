/**
 * Bounds a diff by the work done and not by the clock, so the same input gives the same result on any
 * machine. Once it is spent, differences are reported in larger pieces.
 */
export class Budget {
  #left: number;

  constructor(units: number) {
    this.#left = units;
  }

  /** Takes nothing, and answers false, when that much is not left. */
  spend(units: number): boolean {
    if (units > this.#left) return false;
    this.#left -= units;
    return true;
  }
}
