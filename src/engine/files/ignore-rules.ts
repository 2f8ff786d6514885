import ignore, { type Ignore } from 'ignore';
import micromatch from 'micromatch';
import { foldersAbove, nameOf } from './paths.ts';

const EDITOR_DROPPINGS = [
  '*~',
  '.*.{sw[a-px],swpx}',
  '4913', // vim's test of whether a folder is writable
  '.#*',
  '[#]*#',
  '.~lock.*',
  '~[$]*',
  '*.{tmp,vsctmp,crswap,kate-swp,crdownload}',
  '*.tmp.[0-9]*.[0-9a-f]*[0-9a-f]',
  '*___jb_{tmp,old}___',
  '.goutputstream-*',
  '.{nfs,fuse_hidden}[0-9a-f]*',
];
const SYSTEM_FILES = ['.git', '.DS_Store', '._*', 'Thumbs.db', 'desktop.ini', 'node_modules'];
const KEY_FILES = [
  '.env',
  '.env.*',
  '*.env',
  '.envrc',
  '*.{pem,key,p12,pfx,ppk,jks,keystore}',
  'id_{rsa,dsa,ecdsa,ed25519}{,_sk}',
  '.{ssh,gnupg,aws,netrc,npmrc,pgpass,git-credentials,credentials.json}',
];

/** Names that are ignored at any depth, as patterns that git reads the same way. */
export const IGNORED_NAMES = [...EDITOR_DROPPINGS, ...SYSTEM_FILES, ...KEY_FILES].flatMap((glob) =>
  micromatch.braces(glob, { expand: true }),
);

const ALWAYS_IGNORED = new RegExp(
  IGNORED_NAMES.map((glob) => micromatch.makeRe(glob, { dot: true }).source).join('|'),
  'i',
);

/** Which paths are neither read, synced nor committed. */
export class IgnoreRules {
  private readonly gitignores = new Map<string, { text: string; rules: Ignore }>();
  private readonly repositories = new Set<string>();
  /** Goes up whenever a rule changes. */
  version = 0;

  setGitignore(folder: string, text: string | undefined): void {
    if (this.gitignores.get(folder)?.text === text) return;
    if (text === undefined) this.gitignores.delete(folder);
    else
      this.gitignores.set(folder, {
        text,
        rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text),
      });
    this.version++;
  }

  setRepository(folder: string, isRepository: boolean): void {
    if (this.repositories.has(folder) === isRepository) return;
    if (isRepository) this.repositories.add(folder);
    else this.repositories.delete(folder);
    this.version++;
  }

  ignores(path: string, isFolder = false): boolean {
    const hidden = (folder: string) => this.repositories.has(folder) || this.ignoresEntry(folder, true);
    return foldersAbove(path).some(hidden) || this.ignoresEntry(path, isFolder);
  }

  /** For a walk, which already knows that the folders above are not ignored. */
  ignoresEntry(path: string, isFolder: boolean): boolean {
    if (ALWAYS_IGNORED.test(nameOf(path))) return true;
    if (this.gitignores.size === 0) return false;
    // As in git, the nearest file that has an opinion decides.
    for (const folder of ['', ...foldersAbove(path)].reverse()) {
      const below = path.slice(folder === '' ? 0 : folder.length + 1);
      const verdict = this.gitignores.get(folder)?.rules.test(isFolder ? `${below}/` : below);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
}
