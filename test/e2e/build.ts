import { execSync } from 'node:child_process';

/** End-to-end tests run the built command, as users do. */
export default function build(): void {
  execSync('npm run build', { stdio: 'pipe' });
}
