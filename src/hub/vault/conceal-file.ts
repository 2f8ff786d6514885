import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { MAX_TEXT_BYTES } from '../../engine/limits.ts';
import { findSecrets } from '../../team/secrets/detect.ts';
import { readable } from '../../team/secrets/in-files.ts';
import type { Secrets } from '../secrets.ts';

/** An attachment without its secrets. Only UTF-8 is rewritten, since another encoding would be a guess. */
export async function concealFile(secrets: Secrets, name: string, bytes: Uint8Array) {
  const text = textOf(bytes);
  if (text) return secrets.conceal(text);
  if (bytes.length > MAX_TEXT_BYTES) return bytes;
  if ((await findSecrets(readable(bytes), secrets.values())).length === 0) return bytes;
  const message = `${name} seems to have a secret, which can be moved to the vault only from UTF-8 text. Save it as UTF-8, or remove the secret, and attach it again.`;
  throw new CrewfoldError('usage', 'secret-in-attachment', message);
}
