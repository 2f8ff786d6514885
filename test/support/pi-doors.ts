import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import type { Outcome, Running } from './crewfold.ts';

/** Links the package's commands into `~/tools/pi-call`, and returns a shell with that HOME, which starts there. */
export function shellWithDoors(env: { HOME: string; [name: string]: string }) {
  const tools = join(env.HOME, 'tools/pi-call');
  mkdirSync(tools, { recursive: true });
  for (const [name, file] of Object.entries(manifest.bin))
    symlinkSync(fileURLToPath(new URL(`../../${file}`, import.meta.url)), join(tools, name));
  const node = join(env.HOME, 'node/node');
  mkdirSync(dirname(node));
  symlinkSync(process.execPath, node);

  return (line: string, more: Record<string, string> = {}): Running => {
    const PATH = [env.PATH, dirname(node)].filter(Boolean).join(':');
    const child = spawn('/bin/sh', ['-c', `exec ${line}`], { env: { ...env, PATH, ...more }, cwd: env.HOME });
    const output: Outcome = { code: null, stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = once(child, 'close').then(([code]) => Object.assign(output, { code }));
    onTestFinished(async () => void (child.kill('SIGKILL') && (await ended)));
    return { child, output, ended };
  };
}

export const idIn = ({ stdout }: Outcome): string => /^TASK (\S+)\n/.exec(stdout)?.[1] ?? '';
