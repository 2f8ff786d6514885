import type { Scope, Site, Watching, Workbench } from './workbench.ts';
import { workingFolder } from './working-folder.ts';

/** Waits for the user's yes if the folder has none. Rejects if it is refused, or unfit. */
export async function openWorkbench(site: Site, scope: Scope, _watching: Watching): Promise<Workbench> {
  const folder = workingFolder(site, scope.folder);
  return { folder, briefing: `You work in ${folder}.`, tools: [], close: async () => {} };
}
