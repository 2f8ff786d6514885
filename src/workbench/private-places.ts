import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { realPath } from './paths.ts';
import type { Site } from './workbench.ts';

/** Where the agent CLIs keep their logins, and the variables that move them. */
const LOGINS = [
  ...['.claude', '.claude.json', '.codex', '.pi/agent', '.kimi-code'],
  ...['.config/opencode', '.local/share/opencode'],
];
const LOGIN_VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'PI_CODING_AGENT_DIR', 'KIMI_CODE_HOME'];
const KEYS = ['.ssh', '.gnupg', '.aws', '.kube', '.docker', '.config/gh', 'Library/Keychains'];

/** What is kept from work on this machine, with links resolved. */
export interface PrivatePlaces {
  home: string;
  /** The account's own too, where `HOME` names another. */
  homes: string[];
  data: string;
  /** The state of every data folder on this machine. */
  states: string;
  logins: string[];
  /** The user's other keys, which a command that they approved may need. */
  keys: string[];
}

export function privatePlaces({ env, data, state }: Site): PrivatePlaces {
  const home = realPath(env.HOME || homedir());
  const homes = [...new Set([home, realPath(homedir())])];
  const inHomes = (names: string[]) => homes.flatMap((it) => names.map((name) => realPath(join(it, name))));
  const moved = LOGIN_VARIABLES.map((name) => env[name] ?? '').filter(isAbsolute);
  return {
    ...{ home, homes, data: realPath(data), states: realPath(dirname(state)) },
    logins: [...inHomes(LOGINS), ...moved.map((path) => realPath(path))],
    keys: inHomes(KEYS),
  };
}
