const SLUG_CHARACTERS = 48;

/** Random hex digits, up to twelve, for names that two offline devices must not both make. */
export const shortId = (length = 10): string => crypto.randomUUID().slice(-length);

/** A file name from words in any script. Empty if there are none. */
export function slugOf(text: string): string {
  const words =
    text
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.join('-')];
  const kept = slug.slice(0, SLUG_CHARACTERS).join('');
  return slug.length > SLUG_CHARACTERS ? kept.replace(/-[^-]*$/, '') : kept;
}
