import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../src/brains/cli/programs.ts';

const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@earendil-works/pi-coding-agent': '1.11.0',
  '@moonshot-ai/kimi-code': '2.12.0',
  '@openai/codex': '0.177.4',
  'opencode-ai': '1.19.5',
};
/** Pi and Kimi do not run on Node 20. */
const NODE = '24.16.0';
/** These two put their native program in place. Kimi's script would look for an older Kimi to replace. */
const SCRIPTS = ['@anthropic-ai/claude-code/install.cjs', 'opencode-ai/postinstall.mjs'];

/** Leaves `node` and the five CLIs in `<folder>/bin`. They are no dependency of the package. */
export function installClis(folder: string): void {
  const stamp = join(folder, 'installed.json');
  const wanted = JSON.stringify({ ...PINNED, node: NODE });
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  install(folder, PINNED);
  for (const script of SCRIPTS) run(folder, process.execPath, join('node_modules', script));
  symlinkSync(installNode(folder), join(folder, 'bin/node'));
  for (const program of ['claude', 'codex', 'pi', 'kimi', 'opencode'])
    symlinkSync(`../node_modules/.bin/${program}`, join(folder, 'bin', program));
  writeFileSync(stamp, wanted);
}

function installNode(folder: string): string {
  if (findProgram('micromamba', process.env)) {
    try {
      const channel = ['--override-channels', '-c', 'conda-forge'];
      run(folder, 'micromamba', 'create', '-qy', '-p', join(folder, 'node'), ...channel, `nodejs=${NODE}`);
      return '../node/bin/node';
    } catch {
      console.warn('conda-forge did not provide Node, so it comes from npm.');
    }
  }
  const isAppleSilicon = process.platform === 'darwin' && process.arch === 'arm64';
  const name = `node-${isAppleSilicon ? 'bin-' : ''}${process.platform}-${process.arch}`;
  install(folder, { [name]: NODE });
  return `../node_modules/${name}/bin/node`;
}

function install(folder: string, packages: Record<string, string>): void {
  const specs = Object.entries(packages).map(([name, version]) => `${name}@${version}`);
  const flags = ['--save-exact', '--ignore-scripts', '--engine-strict=false', '--no-audit', '--no-fund'];
  run(folder, 'npm', 'install', '--prefix', folder, '--loglevel=error', ...flags, ...specs);
}

function run(cwd: string, program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd, stdio: 'inherit' });
}
