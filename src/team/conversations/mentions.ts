const MENTION = /@<(bot|agent):([^<>\n]{1,100})>/g;
const REFERENCE = /(?<![^\s(])#(?:<([^<>\n]{1,200})>|([\p{L}\p{N}][\p{L}\p{N}_./-]{0,200}))/gu;
const CODE = /```[\s\S]*?```|`[^`\n]*`/g;

export interface Mention {
  kind: 'bot' | 'agent';
  name: string;
}

/** Each once. What stands in code is only talked about. */
export function mentionsIn(text: string): Mention[] {
  const found = new Map<string, Mention>();
  for (const [whole, kind, name = ''] of text.replace(CODE, ' ').matchAll(MENTION))
    found.set(whole, { kind: kind === 'bot' ? 'bot' : 'agent', name: name.trim() });
  return [...found.values()];
}

/** What follows `#`, as in `#trip-group` or `#<notes/my plan.md>`. Most such words name nothing. */
export function referencesIn(text: string): string[] {
  const names = [...text.replace(CODE, ' ').matchAll(REFERENCE)].map(
    ([, quoted, bare = '']) => quoted ?? bare.replace(/\.+$/, ''),
  );
  return [...new Set(names)];
}
