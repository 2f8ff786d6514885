import { posix } from 'node:path';
import querystring from 'node:querystring';
import { parentOf } from '../../../engine/files/paths.ts';
import { fold } from './places.ts';

const CODE = /^[ \t>]*(```|~~~)[\s\S]*?(?:^[ \t>]*\1|$(?![\s\S]))|`[^`\n]{1,500}`/.source;
const WIKI = /\[\[([^[\]|#\\\n]{1,500})([^[\]\n]{0,500})\]\]/.source;
const MARKDOWN = /\]\((?:<([^<>#\n]{1,500})|((?:[^\s()<#]|\([^\s()]{0,50}\)){1,500}))/.source;
const LINK = new RegExp(`${CODE}|${WIKI}|${MARKDOWN}`, 'gm');

export function decoded(target: string): string {
  return URL.canParse(target) ? target : querystring.unescape(target);
}

const stemOf = (path: string) => path.replace(/\.(?:md|markdown)$/i, '');
const endsOf = (path: string) => path.split('/').map((_, at, parts) => parts.slice(at).join('/'));

/** Keeps links between notes leading to the same notes in their new places. */
export class Relinker {
  /** Source paths by each end of theirs; as in Obsidian, the shortest wins. */
  private readonly byEnd = new Map<string, string>();
  private readonly byPath = new Map<string, string>();
  /** How many of the team's files, new ones included, a wikilink could mean. */
  private readonly namesakes = new Map<string, number>();

  constructor(
    /** From a path in the source to one in the team's folder. */
    private readonly moves: Map<string, string>,
    existing: Iterable<string>,
  ) {
    for (const path of [...moves.keys()].sort((a, b) => b.length - a.length)) {
      this.byPath.set(fold(stemOf(path)), path);
      for (const end of endsOf(fold(stemOf(path)))) this.byEnd.set(end, path);
    }
    for (const path of new Set([...existing, ...moves.values()]))
      for (const end of endsOf(fold(stemOf(path))))
        this.namesakes.set(end, (this.namesakes.get(end) ?? 0) + 1);
  }

  /** Where the note that a link in the file `from` names has gone. */
  find(target: string, from: string): string | undefined {
    const near = posix.join(parentOf(from), stemOf(target));
    const exact = this.moves.get(`${near}.md`);
    return exact ?? this.moves.get(this.byPath.get(fold(near)) ?? this.byEnd.get(fold(stemOf(target))) ?? '');
  }

  /** Changes only links that would otherwise lead elsewhere. */
  rewrite(text: string, from: string, folder: string): string {
    return text.replace(LINK, (all, _fence, wiki?: string, rest = '', bracketed?: string, plain?: string) => {
      const target = wiki?.trim() ?? decoded(bracketed ?? plain ?? '');
      const path = target && this.find(target, from);
      if (!path) return all;
      if (wiki) {
        const name = fold(stemOf(target));
        if (this.namesakes.get(name) === 1 && fold(stemOf(path)).endsWith(`/${name}`)) return all;
        // In a table a bar would end the cell, so a label is not added.
        return `[[${stemOf(path)}${rest}]]`;
      }
      const relative = posix.relative(folder, path);
      if (relative === posix.normalize(target)) return all;
      return bracketed
        ? `](<${relative}`
        : `](${relative.replace(/[ %()#?]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)}`;
    });
  }
}
