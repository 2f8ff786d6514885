/** Joins the text of a turn's steps with a blank line, and leaves out steps that are only white space. */
export class ReplyText {
  private ending = '';
  /** White space that opens a step, held until words follow it; `undefined` once they have. */
  private held: string | undefined = '';

  get isEmpty(): boolean {
    return this.ending === '';
  }

  startStep(): void {
    this.held = '';
  }

  /** Returns what to show for this piece, which may be nothing. */
  add(piece: string): string {
    let text = piece;
    if (this.held !== undefined) {
      this.held += piece;
      if (!piece.trim()) return '';
      text = this.gap() + this.held.replace(/^\s*\n/, '');
      this.held = undefined;
    }
    this.ending = (this.ending + text).slice(-2);
    return text;
  }

  private gap(): string {
    if (this.isEmpty || this.ending === '\n\n') return '';
    return this.ending.endsWith('\n') ? '\n' : '\n\n';
  }
}
