import { z } from 'zod';
import { type Draft, USER } from '../../engine/changes/change.ts';
import { splitFrontmatter } from '../../engine/documents/frontmatter.ts';
import { type Content, textOf } from '../../engine/files/content.ts';
import { foldersAbove, nameOf, parentOf } from '../../engine/files/paths.ts';
import { definitionPath } from '../agents/built-ins.ts';
import { namesIn, takenIds } from '../bots/handle.ts';
import { asOneCommit, requireTeam, type Work } from '../bots/operation.ts';
import { Rehearsal } from '../cards/rehearsal.ts';
import { isConcealed } from '../secrets/placeholder.ts';
import type { Team } from '../team.ts';
import { readClaudeFolder } from './claude-folder.ts';
import type { Source } from './walk.ts';

const Entry = z.object({
  id: z.string(),
  from: z.string(),
  status: z
    .enum(['added', 'renamed', 'same'])
    .describe('`renamed` was added under another id, since its own was taken.'),
  error: z.string().optional().describe('Why it cannot be used until it is fixed.'),
  held: z
    .array(z.string())
    .optional()
    .describe('Its files that have a secret, and so are neither synced nor committed.'),
});
type Entry = z.infer<typeof Entry>;

export const Imported = z.object({
  agents: z.array(Entry),
  skills: z.array(Entry),
  skipped: z.array(z.object({ from: z.string(), reason: z.string() })),
  commit: z.string().nullable(),
});

type SecretOf = (name: string) => string | undefined;

/** An agent or a skill: its files by where they go under a given id, the main one first. */
interface Piece {
  from: string;
  id: string;
  filesAs(id: string): [path: string, content: Content][];
}

/** Copies agents and skills byte for byte, as one commit. It replaces nothing, and never writes in the source. */
export async function importFolder(
  team: Team,
  location: string,
  dryRun: boolean,
  secretOf: SecretOf,
): Promise<z.infer<typeof Imported>> {
  const source = await readClaudeFolder(location);
  const { agents, skills } = piecesIn(source);
  return importAsOne(team, 'Import agents and skills', dryRun, async (work) => ({
    agents: await place(work, agents, takenIds(team), source, secretOf),
    skills: await place(work, skills, new Set(namesIn(team, 'skills')), source, secretOf),
    skipped: source.skipped,
  }));
}

/** A dry run does the same work on a draft that is dropped, so that it reports the same. */
export async function importAsOne<T extends object>(
  team: Team,
  summary: string,
  dryRun: boolean,
  copy: (work: Work) => Promise<T>,
): Promise<T & { commit: string | null }> {
  const change = async (draft: Draft) => {
    await requireTeam({ team, draft });
    return copy({ team, draft });
  };
  if (!dryRun) return asOneCommit(team, summary, change);
  return {
    ...(await team.queue.change({ author: USER }, (draft) => change(new Rehearsal(draft)))),
    commit: null,
  };
}

/** Nothing is hidden by a leading dot, and no name is lost on a disk that drops trailing ones. */
const idFrom = (name: string) => name.normalize('NFC').replace(/^[.\s]+|[.\s]+$/g, '') || 'imported';

function piecesIn({ files, skipped }: Source) {
  const [agents, skills] = [[] as Piece[], new Map<string, [string, Content][]>()];
  const depth = (path: string) => path.split('/').length;
  const topFirst = [...files].sort(([a], [b]) => depth(a) - depth(b));
  const skillOf = (path: string) => foldersAbove(path).find((folder) => skills.has(folder));
  for (const [path] of topFirst)
    if (/^skills\/.+\/skill\.md$/i.test(path) && !skillOf(path)) skills.set(parentOf(path), []);

  for (const [from, content] of topFirst) {
    const folder = skillOf(from);
    if (folder) {
      const inside = from.slice(folder.length + 1);
      skills.get(folder)?.[/^skill\.md$/i.test(inside) ? 'unshift' : 'push']([inside, content]);
    } else if (isAgent(from, content)) {
      agents.push({
        from,
        id: idFrom(nameOf(from).slice(0, -3)),
        filesAs: (id) => [[definitionPath(id), content]],
      });
    } else
      skipped.push({
        from,
        reason: /^agents/i.test(from)
          ? "It is no agent's definition."
          : 'It is in no folder that has a SKILL.md.',
      });
  }
  return {
    agents,
    skills: [...skills].map(
      ([from, own]): Piece => ({
        from,
        id: idFrom(nameOf(from)),
        filesAs: (id) => own.map(([path, content]) => [`skills/${id}/${path}`, content]),
      }),
    ),
  };
}

/** A README would otherwise become an agent with every tool. */
function isAgent(path: string, { bytes }: Content): boolean {
  const isAboutTheFolder =
    /^(readme|claude|agents|index|changelog|contributing|license)([._-][\w-]+)?\.md$/i.test(nameOf(path));
  return (
    /^agents\/.+\.md$/i.test(path) &&
    !(isAboutTheFolder && splitFrontmatter(textOf(bytes) ?? '').head.trim() === '')
  );
}

const isCopy = (here: Content | undefined, source: Content, secretOf: SecretOf): boolean =>
  here !== undefined &&
  (here.hash === source.hash || isConcealed(textOf(here.bytes) ?? '', textOf(source.bytes) ?? '', secretOf));

async function place(
  { team, draft }: Work,
  pieces: Piece[],
  taken: Set<string>,
  { skipped }: Source,
  secretOf: SecretOf,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  const wanted = new Set(pieces.map(({ id }) => id.toLowerCase()));
  for (const { from, id: own, filesAs } of pieces) {
    const usable = (id: string) => filesAs(id).filter(([path]) => !team.queue.refusal(path));
    const isThere = async (id: string) => {
      for (const [path, content] of usable(id))
        if (!isCopy(await draft.read(path), content, secretOf)) return false;
      return usable(id).length > 0;
    };
    const small = own.toLowerCase();
    const numbered = [...taken].filter(
      (id) => id.startsWith(`${small}-`) && /^\d+$/.test(id.slice(small.length + 1)),
    );
    let same: string | undefined;
    for (const id of new Set([own, small, ...numbered.map((it) => own + it.slice(small.length))]))
      if (!same && (await isThere(id))) same = id;
    if (same) {
      entries.push({ id: same, from, status: 'same' });
      continue;
    }

    let id = own;
    for (
      let number = 2;
      taken.has(id.toLowerCase()) || (id !== own && wanted.has(id.toLowerCase()));
      number++
    )
      id = `${own}-${number}`;
    const [[main, { bytes }]] = filesAs(id) as [[string, Content]];
    const refusal = team.queue.refusal(main);
    const held: string[] = [];
    for (const [path, content] of refusal ? [] : filesAs(id)) {
      const reason = team.queue.refusal(path);
      if (reason) skipped.push({ from, reason });
      else draft.write(path, content.bytes, { executable: content.executable });
      if (!reason && (await team.shared.withholds?.(path, content, undefined))) held.push(path);
    }
    const error = team.views.problemsIn(main, bytes).find(({ severity }) => severity === 'error');
    if (refusal) skipped.push({ from, reason: refusal });
    else
      entries.push({
        id,
        from,
        status: id === own ? 'added' : 'renamed',
        error: error && `${main}:${error.line}: ${error.message}`,
        held: held.length > 0 ? held : undefined,
      });
    taken.add(id.toLowerCase());
  }
  return entries;
}
