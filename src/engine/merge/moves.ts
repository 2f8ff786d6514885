import { uniquePlaces } from './align.ts';
import type { Block, Lines } from './diff-lines.ts';
import type { Hunk } from './hunk.ts';
import { hasWords } from './words.ts';

interface Side {
  readonly lines: Lines;
  readonly blocks: readonly Block[];
}

interface Move {
  readonly line: number;
  readonly source: Block;
  readonly target: Block;
}

/**
 * A diff shows a move as a deletion and an insertion. If the other side edited, deleted or moved the same
 * line, taking the insertion alone would double it or bring it back. These are the hunks of theirs to
 * leave out for that reason.
 */
export function contestedByMoves(base: Lines, ours: Side, theirs: Side): Set<Hunk> {
  const [ourMoves, theirMoves] = [movesOf(base, ours), movesOf(base, theirs)];
  const held = new Set<Block>();
  if (ourMoves.size + theirMoves.size === 0) return new Set();

  const [ourBlockAt, theirBlockAt] = [blocksByLine(ours), blocksByLine(theirs)];
  const agreed = (line: number): boolean => {
    const [a, b] = [ourMoves.get(line)?.target, theirMoves.get(line)?.target];
    return a !== undefined && b !== undefined && a.from <= b.to && b.from <= a.to;
  };
  for (const line of ourMoves.keys()) {
    const block = theirBlockAt.get(line);
    if (block && !agreed(line)) held.add(block);
  }

  const linked = new Map<Block, Block[]>();
  const link = (a: Block, b: Block) => linked.get(a)?.push(b) ?? linked.set(a, [b]);
  for (const { line, source, target } of theirMoves.values()) {
    if (agreed(line)) continue;
    link(source, target);
    link(target, source);
  }
  const insertedAt = new Set(ours.blocks.map((block) => block.from));
  for (const block of linked.keys()) {
    for (let line = block.from; line < block.to; line++) {
      const touched = ourBlockAt.has(line) || (line > block.from && insertedAt.has(line));
      if (touched && !agreed(line)) held.add(block);
    }
  }

  // Both ends of a move stay or go together. Iterating a set also visits what is added meanwhile.
  for (const block of held) for (const other of linked.get(block) ?? []) held.add(other);
  return new Set([...held].flatMap((block) => block.hunks));
}

function blocksByLine({ blocks }: Side): Map<number, Block> {
  const byLine = new Map<number, Block>();
  for (const block of blocks) for (let line = block.from; line < block.to; line++) byLine.set(line, block);
  return byLine;
}

function movesOf(base: Lines, { lines, blocks }: Side): Map<number, Move> {
  const moves = new Map<number, Move>();
  const targets = new Map<string, Block>();
  if (blocks.length < 2) return moves;
  for (const block of blocks)
    for (const text of lines.all.slice(block.newFrom, block.newTo)) targets.set(text, block);

  let places: Map<string, number> | undefined;
  for (const source of blocks) {
    for (let line = source.from; line < source.to; line++) {
      const text = base.all[line] ?? '';
      const target = targets.get(text);
      if (!target || !hasWords(text)) continue;
      places ??= uniquePlaces(base.all);
      if (places.get(text) === line) moves.set(line, { line, source, target });
    }
  }
  return moves;
}
