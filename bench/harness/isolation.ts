import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { STOP_SIGNALS } from './cleanup.ts';

const INSIDE = 'CREWFOLD_BENCH_NAMESPACE';

/** Whether this is the benchmark's own network namespace, with nothing but loopback in it. */
export function isIsolated(): boolean {
  const addresses = Object.values(networkInterfaces()).flat();
  return INSIDE in process.env && addresses.every((address) => address?.internal);
}

/** Runs this program again in a new network namespace. Returns its exit code, or nothing if it was not run. */
export async function rerunIsolated(): Promise<number | undefined> {
  if (process.platform !== 'linux' || INSIDE in process.env) return undefined;
  const asRoot = process.getuid?.() === 0 ? [] : ['-r'];
  // An ordinary user's PATH often lacks the folders that hold `ip`.
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const enter = ['-n', ...asRoot, 'sh', '-c', script, 'sh'];
  if (spawnSync('unshare', [...enter, 'true'], { stdio: 'ignore' }).status !== 0) return undefined;

  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, [INSIDE]: '1' };
  const child = spawn('unshare', [...enter, ...again], { env, stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, 'exit');
  return code ?? 1;
}
