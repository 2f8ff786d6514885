import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve, sep } from 'node:path';
import { CrewfoldError } from '../../engine/errors.ts';
import { namesIn, placeholderOf } from '../../team/secrets/placeholder.ts';
import { sourceOf } from '../../team/watches/fire.ts';
import { isExclusion } from '../../team/watches/globs.ts';
import { kindOf, type Watch } from '../../team/watches/watch.ts';
import type { Approval, Need } from '../../workbench/approvals.ts';
import { isInAny, realPath } from '../../workbench/paths.ts';
import type { Site } from '../../workbench/workbench.ts';
import { workingFolder } from '../../workbench/working-folder.ts';
import { unseenPath } from './unseen.ts';

export type Wish = Pick<Watch, 'id' | 'files' | 'url' | 'command' | 'folder' | 'network' | 'sandbox'>;

export const withSlashes = (path: string): string => path.replaceAll(sep, '/');

export const withHome = ({ env }: Site, path: string): string =>
  path.replace(/^(!?)~(?=[\\/]|$)/, (_, not) => not + withSlashes(env.HOME ?? homedir()));

/** The folders that the globs start in. */
export function foldersOf(site: Site, { files = [] }: Wish): string[] {
  const folders = files
    .filter((glob) => !isExclusion(glob))
    .map((glob) => {
      const names = withHome(site, glob).split('/');
      const pattern = names.findIndex((name) => /[*?[{]/.test(name));
      const path = resolve(`${(pattern < 0 ? names : names.slice(0, pattern)).join('/')}/`);
      return pattern >= 0 || statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
    });
  return [...new Set(folders)];
}

export const isHubs = ({ data, state }: Site, folder: string): boolean =>
  isInAny(realPath(folder), [realPath(data), realPath(state)]);

/**
 * What the watch may need this device's yes for. A page needs it only if it is private, or is sent a secret.
 * Links are resolved, so one that is turned to another folder needs a new yes.
 */
export function needsOf(site: Site, watch: Wish): Need[] {
  const { url = '', command = '', folder, network, sandbox } = watch;
  const need = (kind: Need['kind'], what: string, terms: string): Need => {
    const secrets = namesIn(what).length > 0 ? ', with the secrets that it names' : '';
    return { kind, what, terms: terms + secrets, by: sourceOf(watch) };
  };
  switch (kindOf(watch)) {
    case 'folder':
      return foldersOf(site, watch).map((path) =>
        need('folder', realPath(path), "only its files' names and sizes"),
      );
    case 'url':
      return [need('address', url, 'fetched again and again, even from a private address')];
    case 'command': {
      const place = folder ? realPath(withHome(site, folder)) : 'an empty folder';
      const held = `sandboxed, changing nothing, ${network ? 'with' : 'without'} the network`;
      const rights = sandbox === false ? 'with no sandbox and all your rights' : held;
      return [need('command', command, `run again and again in ${place}, ${rights}`)];
    }
    default:
      return [];
  }
}

/** Throws if a place that the watch names is missing, or is one that it may not use. */
export function requireFit(site: Site, watch: Wish): void {
  const named = watch.folder && withHome(site, watch.folder);
  const shown = named ? [resolve(named), workingFolder(site, named)] : [];
  const unseen = watch.sandbox !== false && unseenPath(watch.command ?? '', shown);
  if (unseen) {
    const message = `A sandboxed command sees only its folder, and not ${unseen}. Give that place as its folder and name the file from there, or turn the sandbox off.`;
    throw new CrewfoldError('failed', 'path-hidden', message);
  }
  for (const folder of kindOf(watch) === 'folder' ? foldersOf(site, watch) : []) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new CrewfoldError('not-found', 'no-folder', `There is no folder ${folder}.`);
    if (!isHubs(site, folder)) continue;
    const message = `${folder} is the hub's own. Name files in the data folder from its top, as in notes/**.`;
    throw new CrewfoldError('failed', 'own-folder', message);
  }
}

export const isFor = (approval: Approval, { kind, what, terms }: Need): boolean =>
  approval.kind === kind && approval.what === what && approval.terms === terms;

export const answerTo = (site: Site, need: Need): Approval | undefined =>
  site.approvals.list().find((approval) => isFor(approval, need));

export function lackOf({ id, state, kind }: Approval): string {
  const lack = state === 'refused' ? `You refused its ${kind}` : `Its ${kind} needs your yes`;
  return `${lack} on the host; \`crewfold approve ${id}\` allows it.`;
}

/** Asks for what has no answer yet, and throws unless all is granted. */
export function requireYes(site: Site, watch: Wish): void {
  requireFit(site, watch);
  const answers = needsOf(site, watch).map((need) => site.approvals.check(need));
  const lacking = answers.find(({ state }) => state !== 'granted');
  if (lacking) throw new CrewfoldError('failed', 'not-approved', lackOf(lacking));
}

/** For what has had its yes. A value that a shell or an address would read as more than a word is refused. */
export function withSecrets(site: Site, text: string): string {
  return namesIn(text).reduce((filled, name) => {
    const value = site.secret(name);
    if (value !== undefined && /^[\w.+/=:@%,~-]+$/.test(value))
      return filled.replace(placeholderOf(name), value);
    const fault =
      value === undefined ? "is not in the host's vault" : 'has signs that cannot be put there safely';
    throw new CrewfoldError('failed', 'bad-secret', `The secret ${name} ${fault}.`);
  }, text);
}
