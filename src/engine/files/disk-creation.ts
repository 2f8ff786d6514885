import * as fs from 'node:fs';
import { promisify } from 'node:util';
import { CrewfoldError } from '../errors.ts';
import type { Content } from './content.ts';
import { type DiskTree, ifPresent } from './disk-tree.ts';
import { foldersAbove, parentOf } from './paths.ts';

const fsync = promisify(fs.fsync);
const FLUSHED_AT_ONCE = 16;
const WINDOWS = process.platform === 'win32';

/** Makes each file under its own name, with no flush. Returns the paths made; any trouble only leaves one out. */
export function createUnflushed(tree: DiskTree, files: ReadonlyMap<string, Content>): string[] {
  if (!tree.stat('')) return [];
  const folders = new Set<string>();
  const made: string[] = [];
  for (const [path, content] of files) {
    try {
      const location = tree.locate(path);
      if (!folders.has(parentOf(path))) {
        if (tree.nearestFolder(path).obstacle) continue;
        fs.mkdirSync(tree.locate(parentOf(path)), { recursive: true });
        folders.add(parentOf(path));
      }
      createFile(location, content);
      made.push(path);
    } catch {
      // The ordinary write that follows names the cause.
    }
  }
  return made;
}

function createFile(location: string, { bytes, executable }: Content): void {
  const fd = fs.openSync(location, 'ax', executable ? 0o777 : 0o666);
  try {
    fs.writeFileSync(fd, bytes);
  } catch (error) {
    fs.unlinkSync(location);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** Flushes the files that are still there, and the folders above them. */
export async function flushCreated(tree: DiskTree, paths: string[]): Promise<void> {
  const left = paths.values();
  const flushSome = async () => {
    for (const path of left) await flushAt(tree.locate(path), WINDOWS ? 'r+' : undefined);
  };
  await Promise.all(Array.from({ length: FLUSHED_AT_ONCE }, flushSome));
  await flushFolders(tree, new Set(['', ...paths.flatMap(foldersAbove)]));
  if (!tree.stat('')) throw new CrewfoldError('unavailable', 'folder-gone', `${tree.root} is gone.`);
}

export async function flushFolders(tree: DiskTree, folders: Iterable<string>): Promise<void> {
  // Windows cannot open a folder, and journals renames by itself.
  for (const folder of WINDOWS ? [] : folders) await flushAt(tree.locate(folder));
}

async function flushAt(location: string, flags: fs.OpenMode = fs.constants.O_NONBLOCK): Promise<void> {
  const fd = ifPresent(() => fs.openSync(location, flags));
  if (fd !== undefined) await fsync(fd).finally(() => fs.closeSync(fd));
}
