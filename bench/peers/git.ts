import type { Corpus } from '../corpus/corpus.ts';
import { tempFolder } from '../harness/cleanup.ts';
import { Program, run, withPath } from '../harness/program.ts';

const SETTINGS = {
  'user.name': 'Bench',
  'user.email': 'bench@example.invalid',
  'feature.manyFiles': 'true',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};
/** What Crewfold flushes before a commit returns. Git by default flushes neither. */
const DURABLE = 'objects,reference';

export interface GitFolder {
  root: string;
  commitAll(): Promise<unknown>;
  committed(path: string): Promise<string>;
}

export async function gitFolder(corpus: Corpus): Promise<GitFolder> {
  const root = corpus.writeTo(tempFolder());
  const setting = { ...withPath({ HOME: tempFolder(), GIT_CONFIG_NOSYSTEM: '1' }), cwd: root };
  const git = (...args: string[]) => run(['git', ...args], setting);
  // A shell that stays open, since forking this large process would add to git's time.
  const shell = new Program(['sh'], setting);
  const commitAll = () => {
    shell.send('git add -A && git commit -q -m Turn && echo done || exit 1\n');
    return shell.prints(/done\n/);
  };

  await git('init', '-q');
  for (const [name, value] of Object.entries(SETTINGS)) await git('config', name, value);
  await commitAll();
  await git('repack', '-adq');
  await git('config', 'core.fsync', DURABLE);
  return { root, commitAll, committed: (path) => git('show', `HEAD:${path}`) };
}
