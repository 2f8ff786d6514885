/** `head + body` is exactly `text`. The head holds the BOM and the fences, if there are any. */
export function splitFrontmatter(text: string): { head: string; body: string } {
  const head = /^\uFEFF?(?:---[ \t]*\r?\n(?:[^\n]*\n)*?---[ \t]*(?:\r?\n|$))?/.exec(text)?.[0] ?? '';
  return { head, body: text.slice(head.length) };
}
