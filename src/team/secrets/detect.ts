import { findCards } from './cards.ts';
import { findCredentials } from './credentials.ts';
import { type Finding, joined } from './finding.ts';
import { findKnown } from './known.ts';
import { withBlankPlaceholders } from './placeholder.ts';
import { findStated } from './stated.ts';
import { findTokens } from './tokens.ts';

/** Every secret in a text, in order and apart. Takes time in proportion to the text's length, whatever it holds. */
export async function findSecrets(given: string, known: Iterable<string> = []): Promise<Finding[]> {
  const text = withBlankPlaceholders(given);
  return joined([
    ...findCredentials(text),
    ...(await findTokens(text)),
    ...findCards(text),
    ...findStated(text),
    ...findKnown(text, known),
  ]);
}
