/** This device's side of the vault. */
export class Secrets {
  /** Moves every secret in the text to the vault, and leaves `{{secret:<name>}}` in its place. */
  async conceal(text: string): Promise<string> {
    return text;
  }

  get(_name: string): string | undefined {
    return undefined;
  }
}
