import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../brains/settings.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { Quarters } from '../shell/quarters.ts';
import { bubblewrap } from './bubblewrap.ts';
import { type Sandbox, SYSTEM_PATH } from './sandbox.ts';
import { seatbelt } from './seatbelt.ts';
import { systemPlaces } from './system.ts';
import { unshare } from './unshare.ts';

const SANDBOXES = { bubblewrap, unshare, 'sandbox-exec': seatbelt, none: () => undefined };

export const NO_SANDBOX = "No sandbox works on this machine, so each command waits for the user's yes.";

export const HOW_TO_GET_ONE =
  process.platform === 'win32'
    ? 'To get one, run Crewfold in WSL 2.'
    : 'To get one, install bubblewrap, allow user namespaces and leave CREWFOLD_SANDBOX unset; see docs/sandbox.md.';

const working = new Set<string>();

/** The first that really runs a command here. `CREWFOLD_SANDBOX` names the only one to try. */
export async function findSandbox(env: Environment): Promise<Sandbox | undefined> {
  const wanted = env.CREWFOLD_SANDBOX?.trim().toLowerCase();
  const candidates = Object.entries(SANDBOXES).filter(([name]) => !wanted || name === wanted);
  if (candidates.length === 0) {
    const message = `CREWFOLD_SANDBOX is "${wanted}". Use one of ${Object.keys(SANDBOXES).join(', ')}, or unset it.`;
    throw new CrewfoldError('failed', 'unknown-sandbox', message);
  }
  for (const [, create] of candidates) {
    const sandbox = create(env);
    if (sandbox && (working.has(sandbox.name) || (await works(sandbox)))) return sandbox;
  }
  return undefined;
}

export async function describeSandbox(env: Environment): Promise<string> {
  const sandbox = await findSandbox(env);
  return sandbox ? `Commands run in a sandbox (${sandbox.name}).` : `${NO_SANDBOX} ${HOW_TO_GET_ONE}`;
}

async function works(sandbox: Sandbox): Promise<boolean> {
  const quarters = new Quarters(true);
  try {
    const view = { places: systemPlaces(), cwd: '/', network: false };
    const [program, ...args] = sandbox.wrap(view, ['/bin/sh', '-c', ':'], quarters.spare);
    await promisify(execFile)(program, args, {
      cwd: '/',
      env: { PATH: SYSTEM_PATH.join(':') },
      timeout: 30_000,
    });
    working.add(sandbox.name);
    return true;
  } catch {
    return false;
  } finally {
    await quarters.close();
  }
}
