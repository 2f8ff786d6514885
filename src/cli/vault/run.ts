import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Door } from '../door.ts';

/** Returns the command's exit code. The folder is free again before it starts. */
export async function runWithSecrets(
  door: Door,
  pairs: string[] | undefined,
  words: string[],
): Promise<number> {
  const env = { ...process.env };
  for (const [variable, name] of (pairs ?? (await ownVariables(door))).map(split))
    env[variable] = (await door.get<ResultOf<'getSecret'>>('vault/get', { name })).value;

  const [program = '', ...rest] = words;
  const child = spawn(program, rest, { env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.removeAllListeners(signal);
    // A terminal sends its Ctrl+C to the command too.
    process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal));
  }
  const [code, signal] = await once(child, 'exit').catch((error) => {
    const why = codeOf(error) === 'ENOENT' ? 'there is no such program' : messageOf(error);
    throw new CrewfoldError('failed', 'cannot-run', `Cannot run ${program}: ${why}.`);
  });
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

/** Not what another device sent, which could otherwise choose this command's `PATH`. */
async function ownVariables(door: Door): Promise<string[]> {
  const secrets = await door.get<ResultOf<'listSecrets'>>('vault');
  return secrets.flatMap(({ name, from }) => (!from && /^[A-Z_][A-Z\d_]*$/.test(name) ? [name] : []));
}

function split(pair: string): [string, string] {
  const [, variable, name] = /^([A-Za-z_]\w*)(?:=(.+))?$/.exec(pair) ?? [];
  if (variable) return [variable, name ?? variable];
  throw new CrewfoldError(
    'usage',
    'bad-input',
    'Write --env as VAR=name, or as VAR for the secret of that name.',
  );
}
