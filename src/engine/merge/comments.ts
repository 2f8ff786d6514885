import { visit } from 'jsonc-parser';
import { CST, Lexer } from 'yaml';

/** The comments of a frontmatter block or of JSON, in order, each with its marker. */
export function commentsOf(text: string, format: 'markdown' | 'json'): string[] {
  const comments: string[] = [];
  if (format === 'json') {
    if (/\/[/*]/.test(text))
      visit(text, { onComment: (at, length) => void comments.push(text.slice(at, at + length)) });
    return comments;
  }
  if (!text.includes('#')) return comments;
  let previous = '';
  for (const token of new Lexer().lex(text)) {
    // The text of a block scalar may start with `#` too.
    if (token.startsWith('#') && previous !== CST.SCALAR) comments.push(token.trimEnd());
    previous = token;
  }
  return comments;
}
