import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { findSecrets } from '../../../team/secrets/detect.ts';
import { joined, valueIn } from '../../../team/secrets/finding.ts';
import { findKnown } from '../../../team/secrets/known.ts';
import { SECRET_NAME, withPlaceholders } from '../../../team/secrets/placeholder.ts';
import type { Hub } from '../../hub.ts';

const SECRET_VARIABLE = /(key|token|secret|pass(word|wd|phrase)?|credentials?)(_?\d+)?$|secret|password/i;

/**
 * Returns a way to replace the secrets of this device's vault and environment with their names. Concealing them as
 * usual would put them in the vault, and so send them to the host.
 */
export async function withoutOwnSecrets({ site, secrets, device }: Hub): Promise<(text: string) => string> {
  const keys = device.data.brains.map(({ keyEnv }) => keyEnv);
  const inEnvironment: [value: string, name: string][] = [];
  for (const [variable, value = ''] of Object.entries(site.env)) {
    const name = SECRET_NAME.test(variable) ? variable : 'hidden';
    const isPath = isAbsolute(value) && existsSync(value);
    if (keys.includes(variable) || (SECRET_VARIABLE.test(variable) && !isPath))
      inEnvironment.push([value.trim(), name]);
    else for (const finding of await findSecrets(value)) inEnvironment.push([valueIn(value, finding), name]);
  }
  return (text) => {
    const inVault = secrets.vault.entries.map(({ value, name }) => [value, name] as const);
    const names = new Map([...inEnvironment, ...inVault]);
    const findings = joined(findKnown(text, names.keys()));
    return withPlaceholders(
      text,
      findings,
      findings.map((finding) => names.get(valueIn(text, finding)) ?? 'hidden'),
    );
  };
}
