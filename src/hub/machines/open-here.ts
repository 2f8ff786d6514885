import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Scope, Site, Watching, Workbench } from '../../workbench/workbench.ts';

/** Opens a workbench on this device. Work with no folder gets a scratch one, the same each time. */
export async function openHere(site: Site, scope: Scope, watching: Watching): Promise<Workbench> {
  const name = scope.by.replace(/^.*?\//, '').replace(/^\.|[^\p{L}\p{N}._-]/gu, '_');
  const folder = scope.folder || join(site.scratch, name);
  if (!scope.folder) mkdirSync(folder, { recursive: true });
  const { openWorkbench } = await import('../../workbench/open.ts');
  return openWorkbench(site, { ...scope, folder }, watching);
}
