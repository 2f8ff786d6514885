import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { foldersBetween, isIn } from '../paths.ts';
import type { PrivatePlaces } from '../private-places.ts';
import type { Place } from './sandbox.ts';
import { rootsSecrets, systemPlaces } from './system.ts';

const hidden = (paths: string[]) => paths.map((path): Place => ({ path, access: 'hidden' }));

/** The system's programs, and what is given. Nothing else of the machine is there. */
export function confined(kept: PrivatePlaces, given: Place[]): Place[] {
  // A service account's home may be / or /usr/sbin.
  const homes = kept.homes.filter((home) => !/^\/$|\/s?bin$/.test(home));
  const secret = [...homes, kept.data, kept.states, ...kept.logins, ...kept.keys, ...rootsSecrets()];
  return arranged([...systemPlaces(), ...hidden(secret), ...given]);
}

/** The whole machine, but for what no command ever gets. */
export function unconfined(kept: PrivatePlaces, given: Place[]): Place[] {
  // In a user namespace root's files seem to be nobody's, and ssh refuses to include such settings.
  const secret = [kept.data, kept.states, ...kept.logins, '/etc/ssh/ssh_config.d'];
  return arranged([{ path: '/', access: 'write' }, ...hidden(secret), ...given]);
}

/** Outer places first, and none that changes nothing. Of two for one path, the later holds. */
function arranged(given: Place[]): Place[] {
  const unique = [...new Map(given.map((place) => [place.path, place])).values()];
  const places: Place[] = [];
  for (const place of unique.sort((a, b) => a.path.length - b.path.length)) {
    const { path, access, from = path } = place;
    if (!existsSync(from)) continue;
    const outer = places.findLast((it) => isIn(path, it.path));
    const isInMoved = outer?.access === 'write' && outer.from !== undefined;
    const around = !outer || isInMoved ? 'hidden' : outer.access;
    if (around === 'link' || (access === 'link' && around !== 'hidden')) continue;
    if (access === around && access !== 'write') continue;
    // Commands can write there, and could put a link on the way to the next command's mount point.
    if (isInMoved && dirname(path) !== outer.path)
      places.push(...hidden(foldersBetween(outer.path, path).slice(0, 1)));
    else if (isInMoved && access === 'link') continue;
    places.push(place);
  }
  return places;
}
