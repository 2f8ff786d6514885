// Builds the package for `npm ci`, `npm pack` and an install from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// All output goes to standard error, so that `npm pack` prints the tarball's name alone.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// A global install from git comes here without the build tools, and with its own flags in the environment.
if (!existsSync('node_modules/tsdown')) {
  run('npm ci --global=false --location=project --prefix=. --include=dev --ignore-scripts');
}
run('npm run --silent --global=false --location=project --prefix=. build');
