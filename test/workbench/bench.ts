import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Environment } from '../../src/brains/settings.ts';
import { messageOf } from '../../src/engine/errors.ts';
import { type Approval, Approvals } from '../../src/workbench/approvals.ts';
import { openWorkbench } from '../../src/workbench/open.ts';
import { findSandbox } from '../../src/workbench/sandbox/choose.ts';
import type { Scope, Site, WorkbenchEvent } from '../../src/workbench/workbench.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';

/** In every file that no task may read. */
export const PRIVATE = 'zebra-private';

type Files = Record<string, string | Uint8Array>;

/** A machine with a home folder that holds the data, the state, keys and a project. */
export function newSite(files: Files = {}, env: Environment = {}, vault: Record<string, string> = {}) {
  const home = join(tempFolder(), 'home');
  const secrets = [
    'diary.md',
    '.ssh/id',
    '.codex/auth.json',
    'data/settings.json',
    'state/device/vault.json',
  ];
  writeFiles(home, Object.fromEntries(secrets.map((path) => [path, PRIVATE])));
  const folder = join(home, 'project');
  mkdirSync(folder);
  writeFiles(folder, files);
  const stored: Approval[] = [];
  const site: Site = {
    env: { HOME: home, PATH: '', SERVICE_KEY: PRIVATE, ...env },
    ...{ data: join(home, 'data'), state: join(home, 'state/device'), scratch: join(home, 'state/work') },
    approvals: new Approvals({ read: () => stored, write: (all) => void stored.splice(0, Infinity, ...all) }),
    secret: (name) => vault[name],
  };
  return { site, home, folder };
}

export function watcher() {
  const [events, stopper] = [[] as WorkbenchEvent[], new AbortController()];
  return {
    events,
    stopper,
    signal: stopper.signal,
    emit: (event: WorkbenchEvent) => void events.push(event),
  };
}

export async function benchAt(place: ReturnType<typeof newSite>, given: Partial<Scope> = {}) {
  const watching = watcher();
  const scope = { by: 'tasks/t', folder: place.folder, isApproved: true, write: true, web: true, ...given };
  const bench = await openWorkbench(place.site, scope, watching);
  onTestFinished(() => bench.close());
  /** What the model would be shown. */
  const use = async (name: string, input: object = {}) => {
    const tool = bench.tools.find((it) => it.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    return tool.run(tool.input.parse(input)).catch((error) => `Error: ${messageOf(error)}`);
  };
  const bash = (command: string, more: object = {}) => use('bash', { command, ...more });
  return { ...place, ...watching, bench, use, bash };
}

export const newBench = (files: Files = {}, scope: Partial<Scope> = {}, env: Environment = {}) =>
  benchAt(newSite(files, env), scope);

/** The request that is, or will be, waiting for the user. */
export const waitingAt = ({ approvals }: Site) =>
  vi.waitUntil(() => approvals.list().find(({ state }) => state === 'waiting'), {
    timeout: 60_000,
    interval: 5,
  });

const found = await Promise.all(
  ['bubblewrap', 'unshare', 'sandbox-exec'].map((name) => findSandbox({ CREWFOLD_SANDBOX: name })),
);
/** Those that work on this machine. */
export const SANDBOXES = found.flatMap((sandbox) => sandbox?.name ?? []);
