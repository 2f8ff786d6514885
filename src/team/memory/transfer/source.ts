import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { formatOf } from '../../../engine/documents/document.ts';
import { normalize } from '../../../engine/documents/lines.ts';
import { linksIn } from '../../../engine/documents/links.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import { contentOf, textOf } from '../../../engine/files/content.ts';
import { diskError } from '../../../engine/files/disk-errors.ts';
import { readGivenFile } from '../../../engine/files/given-file.ts';
import { isWithin, nameOf } from '../../../engine/files/paths.ts';
import { readable } from '../../secrets/in-files.ts';
import { type Source, tooLarge, Walk } from '../../setup/walk.ts';
import { fromJson, jsonIn } from './archive.ts';
import { decoded } from './links.ts';
import { fromPage, isPage } from './page.ts';
import type { Kind } from './report.ts';
import { isZip, unzip } from './zip.ts';

export const MOST = { entries: 100_000, bytes: 256 * 1024 * 1024 };

export const isMemory = (path: string): boolean => /^memory\//i.test(path);

export interface MemorySource extends Source {
  kind: Kind;
  /** Of an export as JSON or Markdown. */
  records?: [from: string, record: unknown][];
}

/** Undefined for what is neither UTF-8 nor UTF-16 with its mark. */
export function textIn(bytes: Uint8Array): string | undefined {
  const text = readable(bytes);
  const isSound = text.includes('\ufffd') || text === '' ? textOf(bytes) !== undefined : true;
  return isSound ? normalize(text) : undefined;
}

/** Tells what kind of memory is there, and reads it. */
export async function readSource(given: string): Promise<MemorySource> {
  const real = await realpath(given).catch((error) => Promise.reject(diskError('read', given, error)));
  return (await stat(real)).isDirectory() ? readFolder(real) : readOne(real, basename(given));
}

async function readOne(real: string, name: string): Promise<MemorySource> {
  const bytes = await readGivenFile(real, 'no-file', (_, size) => {
    if (size > MOST.bytes) throw tooLarge(MOST);
  });
  if (isZip(bytes) || /\.zip$/i.test(name)) {
    const source = await unzip(bytes, MOST);
    if (source.files.size === 0 || [...source.files.keys()].some(isMemory))
      return { kind: 'export', ...source };
    throw unknown(`${name} has no memory/ folder, so it is no export. Unpack it, and give the folder.`);
  }
  const text = textIn(bytes);
  if (text === undefined) throw unknown(`${name} is not text in UTF-8 or UTF-16. Save it as UTF-8.`);
  const walk = new Walk(dirname(real), MOST);
  const { files, skipped } = walk;
  if (/\.json$/i.test(name) || /^\s*\{\s*"/.test(text))
    return { kind: 'export', files, skipped, records: fromJson(name, text) };
  if (isPage(text)) return { kind: 'export', files, skipped, records: fromPage(name, text, skipped) };
  if (!/\.(md|markdown|txt)$|^[^.]+$/i.test(name))
    throw unknown(`${name} is neither Markdown nor an export.`);

  files.set(name, contentOf(bytes));
  for (const { kind, target } of /^memory\.md$/i.test(name) ? await linksIn(text) : []) {
    const path = posix.normalize(decoded(target));
    if (kind === 'markdown' && formatOf(path) === 'markdown' && !/^(\w+:|\/)/.test(path) && !files.has(path))
      await walk.take(join(dirname(real), path), path, []);
  }
  return { kind: files.size > 1 ? 'claude-memory' : 'markdown', files, skipped };
}

const unknown = (message: string) => new CrewfoldError('usage', 'nothing-to-import', message);

async function readFolder(real: string): Promise<MemorySource> {
  const names = (await readdir(real).catch((error) => Promise.reject(diskError('read', real, error)))).sort();
  if (names.length > MOST.entries) throw tooLarge(MOST);
  const kind = kindOf(real, new Set(names.map((name) => name.toLowerCase())));
  const templates = kind === 'obsidian' ? await templateFolders(real) : [];
  const walk = new Walk(real, MOST, (path, isFolder) => {
    if (kind === 'export') return isMemory(`${path}/`) ? undefined : 'It is not in memory/.';
    if (nameOf(path).startsWith('.') && !/^\.claude$/.test(path))
      return 'It is hidden: settings, or the trash.';
    if (!isFolder) return formatOf(path) === 'markdown' ? undefined : 'It is an attachment, and no note.';
    if (!names.includes('.obsidian') && /(^|\/)bots\/[^/]+$/.test(`${basename(real)}/${path}`))
      return "It is one bot's own memory. Import it by itself, so that it stays private.";
    const isTemplate =
      /^[\W\d_]*(templates?|шаблоны|模板)$/i.test(nameOf(path)) || templates.some((it) => isWithin(it, path));
    return kind === 'obsidian' && isTemplate ? 'It holds templates.' : undefined;
  });
  for (const name of names) await walk.take(join(real, name), name, [real]);
  const ofABot = walk.files.size === 0 && walk.skipped.find(({ reason }) => reason.includes("bot's own"));
  if (ofABot) throw unknown(`${join(real, ofABot.from)}: ${ofABot.reason}`);
  if (walk.files.size === 0) throw unknown(`${real} has no Markdown files to import.`);
  return { kind, files: walk.files, skipped: walk.skipped };
}

function kindOf(real: string, names: Set<string>): Kind {
  if (names.has('.obsidian')) return 'obsidian';
  const isABot = basename(dirname(real)) === 'bots' || names.has('projects');
  if (names.has('matters') || (names.has('agents.md') && isABot)) return 'avibe';
  if (names.has('memory.md')) return 'claude-memory';
  const isTeam = names.has('settings.json') && names.has('agents');
  return names.has('memory') && (isTeam || [...names].filter((name) => !name.startsWith('.')).length === 1)
    ? 'export'
    : 'obsidian';
}

/** As set for Obsidian's own templates, and for the Templater plugin. */
async function templateFolders(real: string): Promise<string[]> {
  const settings = new Walk(real, MOST);
  for (const path of ['templates.json', 'plugins/templater-obsidian/data.json'])
    await settings.take(join(real, '.obsidian', path), path, []);
  return [...settings.files.values()].flatMap(({ bytes }) => {
    const { folder, templates_folder = folder } = (jsonIn(readable(bytes)) ?? {}) as Record<string, unknown>;
    return (typeof templates_folder === 'string' && templates_folder.replace(/^\/|\/$/g, '')) || [];
  });
}
