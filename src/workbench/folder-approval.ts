import { CrewfoldError } from '../engine/errors.ts';
import type { Need } from './approvals.ts';
import { isIn } from './paths.ts';
import { askUser } from './waiting.ts';
import type { Scope, Site, Watching } from './workbench.ts';
import { isScratch } from './working-folder.ts';

const WRITING = 'read it, change it and run commands in it';
const READING = 'only read it';

/** `folder` has its links resolved. */
type Use = Pick<Scope, 'by' | 'folder' | 'write'>;

const needOf = ({ by, folder, write }: Use): Need => ({
  ...{ kind: 'folder', what: folder, by },
  terms: write ? WRITING : READING,
});

/** A yes covers the folders below, and a yes to writing covers reading. */
export function isFolderAllowed(site: Site, { folder, write }: Use): boolean {
  const grants = site.approvals.list().filter(({ kind, state }) => kind === 'folder' && state === 'granted');
  return (
    isScratch(site, folder) ||
    grants.some(({ what, terms }) => isIn(folder, what) && (!write || terms === WRITING))
  );
}

/** For a folder that the user has just named on this device, so that a bot can later go on there. */
export function grantFolder(site: Site, use: Use): void {
  if (!isFolderAllowed(site, use)) site.approvals.grant(needOf(use));
}

/** Waits for the user's yes if the folder has none, and rejects at a no. */
export async function requireFolder(site: Site, use: Use, watching: Watching): Promise<void> {
  if (isFolderAllowed(site, use)) return;
  const need = needOf(use);
  if (await askUser(site.approvals, need, watching, { wish: `work in ${use.folder} (${need.terms})` }))
    return;
  const { id } = site.approvals.check(need);
  const message = `Work in ${use.folder} was refused on this device. \`crewfold approve ${id}\` allows it.`;
  throw new CrewfoldError('failed', 'folder-refused', message);
}
