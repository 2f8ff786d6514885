import type { ChangeQueue } from '../changes/change.ts';
import { formatOf } from '../documents/document.ts';
import { linkHints, linksIn, type WrittenLink } from '../documents/links.ts';
import { type ContentHash, textOf } from '../files/content.ts';
import { inOrder } from './entry.ts';

/** From `links`, `path` is where the link leads; from `backlinks`, the file that holds it. */
export interface Link extends WrittenLink {
  path: string;
  /** Whether the file that it leads to is in the folder. */
  exists: boolean;
}

interface Known {
  hash: ContentHash;
  /** Folded text that holds the name of everything that the file links to. */
  hints: string;
  links?: WrittenLink[];
}

const CHUNK = 200;
/** In place of hints that are too long or have escapes in them: the file may link anywhere. */
const ANYTHING = '\0';
const EXTERNAL = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;

const fold = (text: string) => text.normalize('NFC').toLowerCase();
const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);
const isMarkdown = (path: string) => formatOf(path) === 'markdown';
/** The file's name without its folder, and without an extension that a link may leave out. */
const stemOf = (path: string) =>
  fold(path.slice(path.lastIndexOf('/') + 1)).replace(/\.(?:md|markdown)$/, '');

/** Links between the folder's files. Nothing is read or parsed until someone asks. */
export class LinkGraph {
  private readonly known = new Map<string, Known>();
  private lastAnswer: Promise<unknown> = Promise.resolve();
  private pathsByStem: Map<string, string[]> | undefined;

  constructor(
    private readonly files: ReadonlyMap<string, { hash: ContentHash }>,
    private readonly queue: Pick<ChangeQueue, 'contents'>,
  ) {}

  /** To be called when a file comes or goes. Edits are noticed by their hash. */
  pathChanged(path: string): void {
    this.known.delete(path);
    this.pathsByStem = undefined;
  }

  links(path: string): Promise<Link[]> {
    return this.inTurn(async () => {
      if (!isMarkdown(path) || !this.files.has(path)) return [];
      await this.learn([path], () => true);
      return this.resolved(path);
    });
  }

  backlinks(path: string): Promise<Link[]> {
    const stem = stemOf(path);
    const mayLink = (known: Known | undefined) => known?.hints === ANYTHING || !!known?.hints.includes(stem);
    return this.inTurn(async () => {
      const sources = [...this.files.keys()].filter((source) => source !== path && isMarkdown(source));
      await this.learn(sources, mayLink);
      return sources
        .filter((source) => mayLink(this.known.get(source)))
        .sort(inOrder)
        .flatMap((source) =>
          this.resolved(source)
            .filter((link) => link.path === path)
            .map((link) => ({ ...link, path: source })),
        );
    });
  }

  /** One question at a time, so that none replaces what another has just parsed. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const answer = this.lastAnswer.then(work, work);
    this.lastAnswer = answer;
    return answer;
  }

  private async learn(paths: string[], needsLinks: (known: Known) => boolean): Promise<void> {
    const unread = paths.filter((path) => {
      const known = this.known.get(path);
      return !known || known.hash !== this.files.get(path)?.hash || (!known.links && needsLinks(known));
    });
    for (let start = 0; start < unread.length; start += CHUNK) {
      const chunk = unread.slice(start, start + CHUNK);
      for (const [index, content] of (await this.queue.contents(chunk)).entries()) {
        if (!content) continue;
        const text = textOf(content.bytes) ?? '';
        const known: Known = { hash: content.hash, hints: hintsIn(text) };
        if (known.hints === '') known.links = [];
        else if (needsLinks(known)) known.links = await linksIn(text);
        this.known.set(chunk[index] as string, known);
      }
    }
  }

  private resolved(source: string): Link[] {
    return (this.known.get(source)?.links ?? []).flatMap((link) => {
      const path = this.resolve(link, source);
      return path === undefined ? [] : [{ path, ...link, exists: this.files.has(path) }];
    });
  }

  /** `undefined` for a link to the web, to a place in the same file, or out of the folder. */
  private resolve({ kind, target }: WrittenLink, source: string): string | undefined {
    if (target === '' || (kind === 'markdown' && EXTERNAL.test(target))) return undefined;
    const name = kind === 'wiki' ? target : unescaped(target.replace(/\?.*/, ''));
    const near = joined(name.startsWith('/') ? '' : folderOf(source), name);
    if (near === undefined) return undefined;
    if (this.files.has(near)) return near;
    const namesakes = this.namesakesOf(near);
    const spellings = (path: string) => [fold(path), fold(path).replace(/\.(?:md|markdown)$/, '')];
    const beside = namesakes.find((path) => spellings(path).includes(fold(near)));
    if (beside !== undefined || kind === 'markdown') return beside ?? near;
    // As in Obsidian, a wikilink names a file anywhere by the end of its path, and the shortest path wins.
    const anywhere = namesakes.find((path) =>
      spellings(`/${path}`).some((one) => one.endsWith(`/${fold(name)}`)),
    );
    return anywhere ?? (/\.[a-z\d]{1,8}$/i.test(near) ? near : `${near}.md`);
  }

  private namesakesOf(path: string): string[] {
    if (!this.pathsByStem) {
      this.pathsByStem = new Map();
      for (const file of [...this.files.keys()].sort((a, b) => a.length - b.length || inOrder(a, b))) {
        const namesakes = this.pathsByStem.get(stemOf(file));
        if (namesakes) namesakes.push(file);
        else this.pathsByStem.set(stemOf(file), [file]);
      }
    }
    return this.pathsByStem.get(stemOf(path)) ?? [];
  }
}

function hintsIn(text: string): string {
  const hints = linkHints(text).join('\n');
  if (hints.length > 4000 || /\\|&#?\w+;|[^\n]{1000}/.test(hints)) return ANYTHING;
  return hints && fold(`${hints}\n${hints.includes('%') ? unescaped(hints) : ''}`);
}

function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('%'), (hex) => Number.parseInt(hex, 16))),
  );
}

function joined(folder: string, relative: string): string | undefined {
  const parts: string[] = [];
  for (const part of `${folder}${relative}`.split('/')) {
    if (part === '..' && parts.pop() === undefined) return undefined;
    if (part !== '..' && part !== '.' && part !== '') parts.push(part);
  }
  return parts.join('/') || undefined;
}
