import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { BrainFailure } from '../failure.ts';
import type { BrainSettings, CliKind, Environment } from '../settings.ts';
import type { Driver } from './driver.ts';

interface Cli {
  program?: string;
  package?: string;
  signIn?: string;
  /** A little under the longest tool result that it shows whole, if that cannot be raised. */
  resultBytes?: number;
  load(): Promise<Driver>;
}

/** In the order that they are tried. A driver is loaded when it first runs. */
export const CLIS: Record<CliKind, Cli> = {
  'claude-code': {
    program: 'claude',
    package: '@anthropic-ai/claude-code',
    signIn: 'Run `claude auth login`.',
    resultBytes: 45_000,
    load: async () => (await import('./claude-code.ts')).claudeCode,
  },
  codex: {
    program: 'codex',
    package: '@openai/codex',
    signIn: 'Run `codex login`.',
    load: async () => (await import('./codex.ts')).codex,
  },
  pi: {
    program: 'pi',
    package: '@earendil-works/pi-coding-agent',
    signIn: 'Run `pi` and type /login.',
    resultBytes: 19_000,
    load: async () => (await import('./pi.ts')).pi,
  },
  kimi: {
    program: 'kimi',
    package: '@moonshot-ai/kimi-code',
    signIn: 'Run `kimi login`.',
    resultBytes: 45_000,
    load: async () => (await import('./kimi.ts')).kimi,
  },
  opencode: {
    program: 'opencode',
    package: 'opencode-ai',
    signIn: 'Run `opencode auth login`, or set `model` in its settings.',
    load: async () => (await import('./opencode.ts')).opencode,
  },
  acp: { resultBytes: 19_000, load: async () => (await import('./acp.ts')).anyAcpAgent },
};

export const cliOf = (settings: BrainSettings): Cli => CLIS[settings.kind as CliKind];

export type Command = [program: string, ...args: string[]];

/** With the program's full path. */
export function commandOf(settings: BrainSettings, env: Environment): Command | BrainFailure {
  const cli = cliOf(settings);
  const [program = '', ...args] = settings.command ?? [cli.program ?? ''];
  const path = findProgram(program, env);
  if (path) return [path, ...args];
  const wayOut = settings.command
    ? 'Install it, or add the brain again with its full path as --command.'
    : `Install it with \`npm install -g ${cli.package}\`.`;
  const place = isAbsolute(program) ? 'is not a program' : "is not on the hub's PATH";
  return new BrainFailure('brain-not-installed', `is not installed: ${program} ${place}. ${wayOut}`);
}

/** Relative entries of PATH are skipped, so no file that was synced into the current folder is ever run. */
export function findProgram(program: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter(isAbsolute);
  const paths = isAbsolute(program) ? [program] : folders.map((folder) => join(folder, program));
  return paths
    .flatMap((path) => (process.platform === 'win32' ? [`${path}.exe`, path] : path))
    .find(isProgram);
}

function isProgram(path: string): boolean {
  // Windows runs a script only through a shell, which would read the arguments.
  if (process.platform === 'win32' && !/\.exe$/i.test(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Set when the hub was itself started by an agent's CLI. They would tie the new process to that session. */
const OF_A_SESSION =
  /^(CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID)|CODEX_(THREAD_ID|SANDBOX\w*))$/;

/** A CLI's settings may name any variable, so it gets the user's environment, but nothing that is the hub's. */
export function environmentFor(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^CREWFOLD_/i.test(name) && !OF_A_SESSION.test(name)),
  );
}
