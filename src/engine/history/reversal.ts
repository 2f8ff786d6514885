import { splitFrontmatter } from '../documents/frontmatter.ts';
import { CrewfoldError } from '../errors.ts';
import { type Content, contentOf, sameVersion, textOf } from '../files/content.ts';
import { mergeContent } from '../merge/merge.ts';
import type { Sides } from './patches.ts';

/** A place where later work stands in the way of an undo. */
export interface UndoOverlap {
  readonly path: string;
  readonly line?: number;
  readonly field?: string;
  /** What is there now. */
  readonly today: string;
  /** What the undo would put there. */
  readonly undone: string;
}

const MAX_SHOWN = { overlaps: 10, characters: 600 };

/** Reverses changes, newest first, on a picture of today's files. Nothing is written. */
export class Reversal {
  readonly overlaps: UndoOverlap[] = [];
  /** Files that the turn made, and that are no longer where it put them. */
  readonly missing = new Set<string>();
  private readonly files = new Map<string, Sides>();
  /** Where reversed renames have put today's files. */
  private readonly movedTo = new Map<string, string>();
  private readonly movedFrom = new Map<string, string>();

  constructor(
    private readonly readToday: (path: string) => Promise<Content | undefined>,
    private readonly isOnePiece: (path: string) => boolean,
  ) {}

  get result(): (Sides & { from?: string })[] {
    return [...this.files.values()]
      .filter(({ before, after }) => !sameVersion(before, after))
      .map((sides) => {
        const from = this.movedFrom.get(sides.path);
        return from !== undefined && sides.after && !this.files.get(from)?.after ? { ...sides, from } : sides;
      });
  }

  /** `today` is what the file is called now. If someone has renamed or deleted it since, that stands. */
  async reverseRename(from: string, to: string, today: string): Promise<void> {
    const content = this.placeOf(today) === to ? await this.read(to) : undefined;
    if (!content) return;
    const inTheWay = await this.read(from);
    if (inTheWay && inTheWay.hash !== content.hash) return this.overlapWhole(from, inTheWay, content);
    this.write(to, undefined);
    this.write(from, content);
    this.movedTo.set(today, from);
    this.movedFrom.set(from, today);
  }

  /** `madeByIt`: the file did not exist before the turn, so nothing is missed if it is gone. */
  async reverseEdit({ path: today, before, after }: Sides, madeByIt: boolean): Promise<void> {
    const path = this.placeOf(today);
    const now = await this.read(path);
    if (!now && after && madeByIt) return void this.missing.add(path);
    if (sameVersion(now, before)) return;
    if (sameVersion(now, after) || (!before && now?.hash === after?.hash)) return this.write(path, before);
    if (!now || !after) return this.overlapWhole(path, now, before);

    // Taking a new file's own content out of it leaves what others have added.
    const isJson = path.endsWith('.json');
    const nothing = contentOf(isJson ? '{}\n' : '', after.executable);
    const { content, overlaps } = mergeContent(path, after, now, before ?? nothing);
    if (overlaps.length > 0) {
      if (textOf(now.bytes) === undefined || !before) return this.overlapWhole(path, now, before);
      for (const { line, field, ours, theirs } of overlaps) {
        this.overlaps.push({
          path,
          line,
          ...(field !== undefined && { field }),
          today: ours,
          undone: theirs,
        });
      }
      return;
    }
    if (!before && this.isOnePiece(path)) {
      const [whole, rest] = [now, content].map(({ bytes }) => splitFrontmatter(textOf(bytes) ?? ''));
      if (rest?.body.trim()) return this.write(path, contentOf(whole?.head + rest.body, content.executable));
      if (/\w/.test(rest?.head ?? '')) return this.overlapWhole(path, now, before);
    }
    const left = before ? undefined : textOf(content.bytes)?.replace(/\s/g, '');
    this.write(path, left === '' || (isJson && left === '{}') ? undefined : content);
  }

  private placeOf(today: string): string {
    return this.movedTo.get(today) ?? today;
  }

  private async read(path: string): Promise<Content | undefined> {
    const known = this.files.get(path);
    if (known) return known.after;
    const content = await this.readToday(path);
    this.files.set(path, { path, before: content, after: content });
    return content;
  }

  private write(path: string, after: Content | undefined): void {
    this.files.set(path, { path, before: this.files.get(path)?.before, after });
  }

  private overlapWhole(path: string, today: Content | undefined, undone: Content | undefined): void {
    this.overlaps.push({ path, today: describe(today), undone: describe(undone) });
  }
}

function describe(content: Content | undefined): string {
  if (!content) return '(no file)';
  return textOf(content.bytes) ?? `(binary, ${content.bytes.length} bytes, ${content.hash.slice(0, 7)})`;
}

export function overlapError(undone: string, overlaps: readonly UndoOverlap[]): CrewfoldError {
  const quote = (text: string) =>
    (text.length > MAX_SHOWN.characters
      ? `${text.slice(0, MAX_SHOWN.characters)}…`
      : text.trimEnd() || '(nothing)'
    )
      .split('\n')
      .join('\n          ');
  const places = overlaps.slice(0, MAX_SHOWN.overlaps).map((overlap) => {
    const place = `${overlap.path}${overlap.line ? `:${overlap.line}` : ''}${overlap.field ? ` (${overlap.field})` : ''}`;
    return `${place}\n  today:  ${quote(overlap.today)}\n  undone: ${quote(overlap.undone)}`;
  });
  if (overlaps.length > places.length) places.push(`and ${overlaps.length - places.length} more`);
  const message = [
    `Later work overlaps what ${undone} changed, so nothing was undone.`,
    ...places,
    `Edit those places by hand, or undo the later work first. A file that existed before can be taken back whole with \`crewfold restore <path> --at ${undone}~1\`.`,
  ];
  return new CrewfoldError('conflict', 'undo-overlap', message.join('\n\n'), { undone, overlaps });
}
