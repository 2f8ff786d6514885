import type { Withhold } from '../../engine/withholding/hold.ts';
import { valueIn } from '../../team/secrets/finding.ts';
import { problemsIn, sureSecretsIn } from '../../team/secrets/in-files.ts';
import { placeholderOf } from '../../team/secrets/placeholder.ts';
import type { Secrets } from '../secrets.ts';

/** Shorter lines of a key say nothing, and turn up by chance. */
const MIN_LINE_LENGTH = 4;

/** Keeps a file with a secret from sync and history. */
export function withholdSecrets(secrets: Secrets): Withhold {
  // A vault that cannot be read says so when it is used, and must not stop every save.
  const known = () => {
    try {
      return secrets.values();
    } catch {
      return [];
    }
  };
  return {
    check: (file) => problemsIn(file, known()),
    async mask(note, withheld) {
      let masked = note;
      for (const content of withheld) {
        const { text, findings } = await sureSecretsIn(content.bytes, known());
        for (const finding of findings) {
          // A diff shows some of a key's lines, each after a sign of its own.
          const lines = valueIn(text, finding).split(/\r?\n/);
          const shown = lines.filter((line) => line.length >= MIN_LINE_LENGTH && masked.includes(line));
          const [name = ''] = shown.length > 0 ? secrets.keep(text, [finding]) : [];
          for (const line of shown) masked = masked.replaceAll(line, placeholderOf(name));
        }
      }
      return secrets.conceal(masked, ({ sure }) => sure);
    },
  };
}
