import { basename } from 'node:path';
import type { z } from 'zod';
import { codeOf } from '../../../engine/errors.ts';
import { parentOf } from '../../../engine/files/paths.ts';
import { definitionOf, findAgent } from '../../agents/definitions.ts';
import type { Work } from '../../bots/operation.ts';
import { patch } from '../../bots/patch.ts';
import { findSecrets } from '../../secrets/detect.ts';
import { withPlaceholders } from '../../secrets/placeholder.ts';
import { settingsOf } from '../../settings/lists.ts';
import { importAsOne } from '../../setup/import.ts';
import type { Team } from '../../team.ts';
import { facts } from '../fact.ts';
import { USER_ONLY } from '../private-field.ts';
import { addFact, factAt } from '../write.ts';
import { unbulleted } from './blocks.ts';
import { decoded, Relinker } from './links.ts';
import { type Note, readNote } from './note.ts';
import { type Cutting, isList, type Piece, piecesOfList, piecesOfNote } from './pieces.ts';
import { Known, Places } from './places.ts';
import { type Choices, HAS_SECRET, type MemoryImported, type Report } from './report.ts';
import { restore, savedIn } from './restore.ts';
import { readSource } from './source.ts';

/** One commit. The source is only read, and outside the queue. */
export async function importMemory(
  team: Team,
  location: string,
  { dryRun, shared, ...given }: Choices & { dryRun: boolean; shared: boolean },
): Promise<z.infer<typeof MemoryImported>> {
  const chosen = given.agent === undefined ? undefined : (await definitionOf(team, given.agent)).id;
  const source = await readSource(location);
  const { kind, skipped } = source;
  // What one bot was told is not for the whole team unless the user says so.
  const bot = () => findAgent(team, basename(location))?.id ?? settingsOf(team)?.mainBot ?? USER_ONLY;
  const choices = { ...given, agent: chosen ?? (kind === 'avibe' && !shared ? bot() : undefined) };

  const saved = kind === 'export' ? await savedIn(source, choices) : undefined;
  const notes: Note[] = [];
  for (const [path, { bytes }] of saved ? [] : source.files) {
    const note = await readNote(path, bytes, choices.secrets, skipped);
    if (note) notes.push(note);
  }
  const report: Report = { added: [], same: [], skipped };
  const { commit } = await importAsOne(team, 'Import memory', dryRun, async (work) => {
    if (saved) await restore(work, saved, choices, report);
    else {
      const known = new Known(team);
      await addNotes(work, notes, { ...choices, kind, report, known: (key) => known.pathOf(key, chosen) });
    }
    return {};
  });
  for (const entry of skipped) {
    const findings = await findSecrets(entry.from, choices.secrets);
    entry.from = withPlaceholders(
      entry.from,
      findings,
      findings.map(({ kind }) => kind),
    );
  }
  return { kind, private: choices.agent, ...report, commit };
}

async function addNotes(work: Work, notes: Note[], cutting: Cutting): Promise<void> {
  const { team } = work;
  const { kind, report } = cutting;
  const [places, moves] = [new Places(team), new Map<string, string>()];
  const planned: [source: string, Piece][] = [];
  for (const note of notes.filter(({ path }) => !isList(path, kind))) {
    const { pieces, at } = piecesOfNote(note, cutting);
    for (const piece of pieces)
      planned.push([note.path, Object.assign(piece, { path: places.claim(piece.path ?? '') })]);
    moves.set(note.path, at ?? pieces[0]?.path ?? '');
  }
  const links = new Relinker(moves, team.queue.files.keys());
  for (const note of notes.filter(({ path }) => isList(path, kind))) {
    const blocks = note.blocks.filter((block) => {
      const target = kind === 'claude-memory' && /^\[[^\n\]]*\]\(([^\n)]+)\).*$/.exec(unbulleted(block))?.[1];
      if (!target || !links.find(decoded(target), note.path)) return true;
      return void report.skipped.push({
        from: block.from,
        reason: 'It is an index line, whose file is imported instead.',
      });
    });
    if (note.blocks.length === 0) report.skipped.push({ from: note.path, reason: 'It is empty.' });
    for (const piece of piecesOfList({ ...note, blocks }, cutting)) planned.push([note.path, piece]);
  }

  for (const [source, { from, text, group, fields, keys, path: wanted }] of planned) {
    const reason = team.queue.refusal(wanted ?? `memory/${group}/fact.md`);
    if (reason) {
      report.skipped.push({ from, reason });
      continue;
    }
    const written = await addFact(work, {
      ...fields,
      private: fields.private ?? cutting.agent,
      source,
      imported: [...new Set(keys)],
      group,
      id: wanted && facts.idOf(wanted),
      text: links.rewrite(text, source, wanted ? parentOf(wanted) : `memory/${group}`),
    }).catch((error) => (codeOf(error) === 'secret-in-fact' ? undefined : Promise.reject(error)));
    if (!written) {
      report.skipped.push({ from, reason: HAS_SECRET });
      continue;
    }
    const { path, isNew } = written;
    report[isNew ? 'added' : 'same'].push({ from, path });
    // The fact that said it already takes the key, so that it may be edited too.
    const twin = isNew ? undefined : await factAt(work, path);
    if (twin && keys.some((key) => !twin.imported?.includes(key)))
      await patch(work, path, { imported: [...new Set([...(twin.imported ?? []), ...keys])] });
  }
}
