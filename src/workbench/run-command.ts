import { CrewfoldError } from '../engine/errors.ts';
import { GitGuard } from './git/guard.ts';
import { findSandbox, HOW_TO_GET_ONE } from './sandbox/choose.ts';
import type { Outcome } from './shell/launch.ts';
import { Shell } from './shell/shell.ts';
import type { Site } from './workbench.ts';
import { workingFolder } from './working-folder.ts';

export interface CommandRequest {
  command: string;
  /** By default an empty, temporary one. */
  folder?: string | undefined;
  /** Whether it may change the folder. */
  write?: boolean | undefined;
  network?: boolean | undefined;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** With the user's HOME, sockets and network, and even where no sandbox works. One that works still hides the vault. */
  unsandboxed?: boolean | undefined;
}

/** Runs one command that the user has approved, held as a task's commands are. Rejects at an abort. */
export async function runCommand(site: Site, request: CommandRequest): Promise<Outcome> {
  const roots = request.folder === undefined ? [] : [workingFolder(site, request.folder)];
  const sandbox = await findSandbox(site.env);
  if (!sandbox && !request.unsandboxed) {
    const message = `No sandbox works on this machine, so the command was not run. ${HOW_TO_GET_ONE}`;
    throw new CrewfoldError('unavailable', 'no-sandbox', message);
  }
  const shell = new Shell(
    site,
    sandbox,
    roots,
    request.write || request.unsandboxed ? new GitGuard(site, roots) : undefined,
  );
  try {
    const reach = request.unsandboxed ? 'outside' : request.network ? 'network' : 'folder';
    return await shell.run({ ...request, reach });
  } finally {
    await shell.close();
  }
}
