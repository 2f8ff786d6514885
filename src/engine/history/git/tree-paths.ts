import { pathFault } from '../../files/paths.ts';
import { pacer } from '../pacing.ts';
import { EMPTY_TREE, type ObjectId } from './object.ts';
import type { ObjectWriter } from './object-writer.ts';
import { type Entry, Mode, type Tree, type TreeSource } from './tree.ts';

export interface Difference {
  readonly path: string;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
}

const LONG_RUN = 64;

/** The empty path is the top folder. */
export function entryAt(source: TreeSource, root: ObjectId, path: string): Entry | undefined {
  let entry: Entry | undefined = { mode: Mode.folder, id: root };
  for (const name of path ? path.split('/') : []) {
    entry = entry?.mode === Mode.folder ? source.tree(entry.id).get(name) : undefined;
  }
  return entry;
}

/** Every file, link and submodule that differs, in git's order. Folders that are the same are not read. */
export function* differences(
  source: TreeSource,
  from: ObjectId,
  to: ObjectId,
  prefix = '',
): Generator<Difference> {
  if (from === to) return;
  for (const { before, after } of changedEntries(source.tree(from), source.tree(to))) {
    const path = prefix + (before ?? after)?.name;
    if ((before ?? after)?.mode !== Mode.folder) yield { path, before, after };
    else yield* differences(source, before?.id ?? EMPTY_TREE, after?.id ?? EMPTY_TREE, `${path}/`);
  }
}

/** What differs within one folder. A file and a folder of the same name are never paired. */
export function* changedEntries(a: Tree, b: Tree) {
  for (let [n, m] = [0, 0]; n < a.size || m < b.size; ) {
    const run = a.sameRun(n, b, m, LONG_RUN) ? LONG_RUN : a.sameRun(n, b, m, 1) ? 1 : 0;
    n += run;
    m += run;
    if (run > 0) continue;
    const order = n === a.size ? 1 : m === b.size ? -1 : compare(a.keyAt(n), b.keyAt(m));
    yield { before: order <= 0 ? a.at(n++) : undefined, after: order >= 0 ? b.at(m++) : undefined };
  }
}

const compare = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);

/** Sets or removes files. A folder that ends up empty goes, and a file and a folder replace each other. */
export async function editTree(
  writer: ObjectWriter,
  root: ObjectId,
  files: Iterable<readonly [string, Entry | undefined]>,
): Promise<ObjectId> {
  const pause = pacer();
  const edit = async (id: ObjectId, within: typeof files, isTop: boolean): Promise<ObjectId> => {
    const tree = writer.tree(id);
    const edits = new Map<string, Entry | undefined>();
    const folders = new Map<string, [string, Entry | undefined][]>();
    for (const [path, entry] of within) {
      const slash = path.indexOf('/');
      if (slash < 0) edits.set(path, entry);
      else {
        const name = path.slice(0, slash);
        if (!folders.has(name)) folders.set(name, []);
        folders.get(name)?.push([path.slice(slash + 1), entry]);
      }
    }
    for (const [name, inside] of folders) {
      if (edits.get(name)) continue;
      const old = tree.get(name);
      const wasFolder = old?.mode === Mode.folder;
      const child = await edit(wasFolder ? old.id : EMPTY_TREE, inside, false);
      if (child !== EMPTY_TREE) edits.set(name, { mode: Mode.folder, id: child });
      else if (wasFolder) edits.set(name, undefined);
      await pause();
    }
    const edited = tree.with(edits);
    return edited.size === 0 && !isTop ? EMPTY_TREE : writer.addTree(edited);
  };
  return edit(root, files, true);
}

const FOLDER_NAMED_LIKE_GIT_FILE = /(^|\/)(\.gitmodules|\.gitattributes|gitmod~[1-4]|gitatt~[1-4])[. ]*\//i;

/** Whether `git fsck` accepts the path, and no submodule covers it. */
export function canHold(source: TreeSource, root: ObjectId, path: string): boolean {
  if (pathFault(path) || FOLDER_NAMED_LIKE_GIT_FILE.test(path)) return false;
  let entry: Entry | undefined = { mode: Mode.folder, id: root };
  for (const name of path.split('/')) {
    if (entry?.mode !== Mode.folder) break;
    entry = source.tree(entry.id).get(name);
  }
  return entry?.mode !== Mode.submodule;
}
