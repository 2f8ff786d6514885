import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installClis } from './install-clis.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = join(root, '.cache/clis');
installClis(folder);

// The model server must share the CLIs' loopback, so the whole suite goes into the namespace.
const offline = ['unshare', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const canIsolate = spawnSync('env', [...offline, 'true']).status === 0;
if (!canIsolate)
  console.warn('No network namespace can be made here, so the CLIs are only told to stay offline.');

const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'clis'];
const { status } = spawnSync('env', [...(canIsolate ? offline : []), ...vitest, ...process.argv.slice(2)], {
  cwd: root,
  env: { ...process.env, TEST_CLIS: join(folder, 'bin') },
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
