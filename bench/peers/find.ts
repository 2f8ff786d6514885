import { tempFolder } from '../harness/cleanup.ts';
import { isIsolated } from '../harness/isolation.ts';
import { run, withPath } from '../harness/program.ts';

interface Wanted {
  /** Prints the version. */
  command: readonly [string, ...string[]];
  version: RegExp;
  install: string;
  usesNetwork?: boolean;
}

const FTS5_VERSION = `import sqlite3
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE t USING fts5(a)")
print(sqlite3.sqlite_version)`;

const WANTED = {
  Syncthing: {
    command: ['syncthing', '--version'],
    version: /^syncthing v(2\.[\d.]+)/,
    install: 'Put Syncthing 2 on PATH; conda-forge has it as `syncthing`.',
    usesNetwork: true,
  },
  Unison: {
    command: ['unison', '-version'],
    version: /version ([\d.]+)/,
    install: 'Put Unison on PATH: `apt install unison`.',
    usesNetwork: true,
  },
  git: {
    command: ['git', '--version'],
    version: /version ([\d.]+)/,
    install: 'Put git on PATH: `apt install git`.',
  },
  SQLite: {
    command: ['python3', '-c', FTS5_VERSION],
    version: /([\d.]+)/,
    install: 'Put a python3 whose sqlite3 module has FTS5 on PATH: `apt install python3`.',
  },
} as const satisfies Record<string, Wanted>;

const NOT_ISOLATED =
  'It runs only in a network namespace, which needs Linux, `unshare` and `ip` ' +
  '(`apt install util-linux iproute2`), and either root or user namespaces.';

export interface Peer {
  name: string;
  version?: string;
  /** Why it is not measured, and what would let it be. */
  missing?: string;
}

export type Peers = Record<keyof typeof WANTED, Peer>;

export async function findPeers(): Promise<Peers> {
  const found = Object.entries(WANTED).map(async ([name, wanted]) => [name, await find(name, wanted)]);
  return Object.fromEntries(await Promise.all(found));
}

async function find(name: string, wanted: Wanted): Promise<Peer> {
  if (wanted.usesNetwork && !isIsolated()) return { name, missing: NOT_ISOLATED };
  const setting = withPath({ HOME: tempFolder() });
  const version = wanted.version.exec(await run(wanted.command, setting).catch(() => ''))?.[1];
  return version ? { name, version } : { name, missing: wanted.install };
}
