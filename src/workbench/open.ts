import { mkdirSync } from 'node:fs';
import type { BrainTool } from '../brains/brain.ts';
import { briefingFor } from './briefing.ts';
import { Bounds } from './files/bounds.ts';
import { readingTools } from './files/reading.ts';
import { searchingTools } from './files/searching.ts';
import { Seen } from './files/seen.ts';
import { writingTools } from './files/writing.ts';
import { grantFolder, requireFolder } from './folder-approval.ts';
import { GitGuard } from './git/guard.ts';
import { findSandbox } from './sandbox/choose.ts';
import { bashTool } from './shell/bash-tool.ts';
import { Shell } from './shell/shell.ts';
import { webTools } from './web/tools.ts';
import type { Scope, Site, Watching, Workbench } from './workbench.ts';
import { permittedFolder, workingFolder } from './working-folder.ts';

/** Waits for the user's yes if the folder has none. Rejects if it is refused, or unfit. */
export async function openWorkbench(site: Site, scope: Scope, given: Watching): Promise<Workbench> {
  const closing = new AbortController();
  const watching: Watching = {
    signal: AbortSignal.any([given.signal, closing.signal]),
    emit: (event) => given.emit(event),
  };
  const bounds = new Bounds(await admittedFolders(site, scope, watching));
  const sandbox = scope.write ? await findSandbox(site.env) : undefined;
  const guard = new GitGuard(site, bounds.roots);
  const shell = new Shell(site, sandbox, bounds.roots, guard);
  const seen = new Seen();
  const tools = [
    ...readingTools(bounds, seen, watching.signal),
    ...searchingTools(bounds, watching.signal),
    ...(scope.write ? [...writingTools(bounds, seen, guard), bashTool(site, scope, shell, watching)] : []),
    ...(scope.web ? webTools(site, watching) : []),
  ];

  // One at a time, so that no command of this task can swap a path under one of its file tools.
  let latest: Promise<unknown> = Promise.resolve();
  const inTurn = (tool: BrainTool): BrainTool => ({
    ...tool,
    run(input) {
      const result = latest.then(() => {
        watching.signal.throwIfAborted();
        return tool.run(input);
      });
      latest = result.catch(() => {});
      return result;
    },
  });
  return {
    folder: bounds.folder,
    briefing: await briefingFor(bounds, scope, !!sandbox),
    tools: tools.map(inTurn),
    async close() {
      closing.abort(new Error('the task has ended.'));
      await latest;
      await shell.close();
    },
  };
}

/** The working folder first. */
async function admittedFolders(site: Site, scope: Scope, watching: Watching): Promise<string[]> {
  const outputs = (scope.outputs ?? []).map((path) => permittedFolder(site, path));
  const folders = [...new Set([workingFolder(site, scope.folder), ...outputs])];
  for (const folder of folders) {
    if (scope.isApproved) grantFolder(site, { ...scope, folder });
    else if (!scope.isOffered || outputs.includes(folder))
      await requireFolder(site, { ...scope, folder }, watching);
  }
  for (const folder of outputs) mkdirSync(folder, { recursive: true });
  for (const folder of folders) workingFolder(site, folder);
  return folders;
}
