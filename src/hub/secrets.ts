import { Vault } from '../device/vault.ts';
import { CrewfoldError } from '../engine/errors.ts';
import { findSecrets } from '../team/secrets/detect.ts';
import { type Finding, valueIn } from '../team/secrets/finding.ts';
import { withPlaceholders } from '../team/secrets/placeholder.ts';
import type { Endpoint } from './api-client.ts';
import type { HostLink } from './host-link.ts';
import { Courier } from './vault/courier.ts';

/** A text that is made to need more is refused. */
const MAX_ROUNDS = 8;

/** This device's side of the vault. */
export class Secrets {
  readonly vault: Vault;
  private onKept = (): void => {};

  constructor(stateFolder: string, isReplica: boolean) {
    this.vault = new Vault(stateFolder, isReplica);
  }

  /**
   * Moves every secret in the text to the vault, and leaves `{{secret:<name>}}` in its place. The values are on
   * disk when it resolves, and doing it again changes nothing.
   */
  async conceal(text: string, which: (finding: Finding) => boolean = () => true): Promise<string> {
    // A value that has just been kept may stand elsewhere too, with nothing to announce it.
    for (let round = 0, current = text; round < MAX_ROUNDS; round++) {
      const findings = (await findSecrets(current, this.values())).filter(which);
      if (findings.length === 0) return current;
      current = withPlaceholders(current, findings, this.keep(current, findings));
    }
    throw new CrewfoldError(
      'usage',
      'too-many-secrets',
      'This text has secrets packed too closely to be told apart.',
    );
  }

  /** On a replica: from now on, values go to the host whenever it can be reached. */
  sendOver(link: HostLink, host: Endpoint, closed: AbortSignal): void {
    const courier = new Courier(this.vault, host, () => link.connected, closed);
    link.errand = () => courier.deliver();
    this.onKept = () => void (link.connected && courier.deliver());
  }

  /** On becoming the host. What was owed is where it belongs, and must not follow a later take-over by itself. */
  oweNothing(): void {
    this.vault.mark(
      this.vault.entries.filter(({ owed }) => owed),
      false,
    );
  }

  get(name: string): string | undefined {
    return this.vault.find(name)?.value;
  }

  values(): Set<string> {
    return new Set(this.vault.entries.map(({ value }) => value));
  }

  /** Returns their names. */
  keep(text: string, findings: Finding[]): string[] {
    const names = this.vault.keep(findings.map((it) => ({ value: valueIn(text, it), kind: it.kind })));
    this.onKept();
    return names;
  }
}
