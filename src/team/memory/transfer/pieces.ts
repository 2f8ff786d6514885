import { posix } from 'node:path';
import { nameOf, parentOf } from '../../../engine/files/paths.ts';
import { slugOf } from '../../names.ts';
import { DEFAULT_GROUP } from '../fact.ts';
import { unbulleted } from './blocks.ts';
import { groupFor, isLabel } from './headings.ts';
import { inContext, type Note } from './note.ts';
import { dateIn, type NoteFields } from './note-fields.ts';
import { fold, keyOf, keyOfFile } from './places.ts';
import type { Choices, Kind, Report } from './report.ts';

/** Characters. A longer note is split at its headings, and a longer section between blocks. */
const LONG = 2000;

/** A fact to be. */
export interface Piece {
  from: string;
  text: string;
  group: string;
  fields: NoteFields;
  keys: string[];
  /** The path that it wants, so that links find it. */
  path?: string;
}

export interface Cutting extends Choices {
  kind: Kind;
  report: Report;
  /** Where the fact with that key is. */
  known(key: string): string | undefined;
}

/** Such a file is a list of things that have nothing to do with each other. */
export const isList = (path: string, kind: Kind): boolean =>
  kind === 'markdown' || /^(\.claude\/)?(memory|claude(\.local)?|agents)\.md$/i.test(path);

/** A fact for each block that has not been imported. */
export function piecesOfList({ fields, blocks }: Note, { group, known, report }: Cutting): Piece[] {
  return blocks.flatMap((block) => {
    const { from } = block;
    const [own, text] = [unbulleted(block), inContext(block)];
    const isComment = own.startsWith('<!--') && own.indexOf('-->') === own.length - 3;
    if (own === '' || isComment || (block.isHeading && (isLabel(own) || groupFor([own])))) {
      report.skipped.push({ from, reason: isComment ? 'It is a comment.' : 'It is empty.' });
      return [];
    }
    const key = keyOf(text);
    const path = known(key);
    if (path) report.same.push({ from, path });
    const plain = groupFor(block.headings.map((it) => it.text));
    return path ? [] : { from, text, group: group ?? plain ?? DEFAULT_GROUP, fields, keys: [key] };
  });
}

/** The note as one fact or as one a section, less the blocks that have been imported. `at` is where it is already. */
export function piecesOfNote(note: Note, cutting: Cutting): { pieces: Piece[]; at?: string | undefined } {
  const { path, body } = note;
  const { known, report } = cutting;
  const { group, stem, fields } = homeOf(note, cutting);
  const keyed = note.blocks.map((block) => ({ ...block, key: keyOf(fold(path), inContext(block)) }));
  // Without the folder, so that a note which was moved in the source is still known.
  const whole = keyOf(fold(nameOf(path)), keyed.map(inContext).join('\0'));
  const asItIs = known(whole) ?? (body ? known(keyOfFile({ path, text: body })) : undefined);
  const fresh = asItIs ? [] : keyed.filter(({ key }) => !known(key));
  const at = asItIs ?? keyed.map(({ key }) => known(key)).find(Boolean);
  if (at) report.same.push({ from: path, path: at });
  if (!at && body !== undefined && (body.length <= LONG || keyed.length === 0))
    return {
      pieces: [
        {
          from: path,
          text: body,
          group,
          fields,
          keys: [whole, ...keyed.map(({ key }) => key)],
          path: `${stem}.md`,
        },
      ],
    };

  const pieces: Piece[] = [];
  for (const [index, block] of fresh.entries()) {
    const [last, before] = [pieces.at(-1), fresh[index - 1]];
    const names = block.headings.map(({ text }) => text).filter((name) => name && name !== fields.title);
    const title = [fields.title, ...names].join(' › ');
    if (last?.fields.title === title && last.text.length + block.text.length <= LONG) {
      last.text += (block.isItem && before?.isItem ? '\n' : '\n\n') + block.text;
      last.keys.push(block.key);
      continue;
    }
    const ending = last || at ? `-${slugOf(names.at(-1) ?? '') || block.from.split(':').at(-1)}` : '';
    const keys = last ? [block.key] : [whole, block.key];
    pieces.push({
      from: block.from,
      text: block.text,
      group,
      fields: { ...fields, title },
      keys,
      path: `${stem}${ending}.md`,
    });
  }
  return { pieces, at };
}

/** A note keeps its folders and its name below its group, since a wikilink names the end of a path. */
function homeOf({ path, fields }: Note, { kind, group: chosen }: Cutting) {
  const { name } = posix.parse(path);
  const folders = parentOf(path).split('/').filter(Boolean);
  const day = dateIn(name);
  const type = (fields.metadata as { type?: unknown } | undefined)?.type ?? fields.type;
  const group =
    chosen ?? groupFor([...(day ? ['timeline'] : []), ...folders.slice(0, 1), String(type)]) ?? DEFAULT_GROUP;
  const matter = kind === 'avibe' && /^matters$/i.test(folders[0] ?? '') ? folders[1] : undefined;
  const own = kind === 'claude-memory' ? (fields.description ?? fields.name) : undefined;
  const title = fields.title ?? (typeof own === 'string' ? own : matter ? `${matter} › ${name}` : name);
  const created = fields.created ?? day ?? dateIn(/^\d{4}-?\d\d-?\d\d/.exec(matter ?? name)?.[0]);
  const below = [...folders.slice(fold(folders[0] ?? '') === group ? 1 : 0), name].map(portable);
  return { group, stem: ['memory', group, ...below].join('/'), fields: { ...fields, title, created } };
}

/** Visible, and possible on every disk with room for a section's name after it. */
function portable(name: string): string {
  const safe = name
    .normalize('NFC')
    .replace(/[<>:"|?*\p{Cc}]/gu, '-')
    .replace(/^[.\s]+|[.\s]+$/g, '');
  return (Buffer.byteLength(safe) > 96 ? [...safe].slice(0, 24).join('').trim() : safe) || 'note';
}
