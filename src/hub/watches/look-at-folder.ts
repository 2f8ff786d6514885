import { verbFor } from '../../team/watches/news.ts';
import { joined, stemsFrom, trailAfter } from '../../team/watches/trail.ts';
import type { Watch } from '../../team/watches/watch.ts';
import { wokenBy } from '../../team/watches/woken.ts';
import { isIn, realPath } from '../../workbench/paths.ts';
import type { Hub } from '../hub.ts';
import { listFolders } from './list-folder.ts';
import type { Look } from './look.ts';
import { foldersOf, requireYes } from './needs.ts';

interface Seen {
  /** Each file's size and time. */
  stamps: Record<string, string>;
  /** What changed while the agent's own task could write there. It wakes nobody, and is named next time. */
  unsaid: string[];
}

/** A file that was written so lately may not be whole. */
const SETTLING_MS = 2000;
const MOST_NAMED = 100;

/** Outside the data folder a change has no author, so any task that could have made it is taken for that. */
function writersSince({ team, site }: Hub, watch: Watch, time: number) {
  const watched = foldersOf(site, watch).map((path) => realPath(path));
  const overlaps = (path: string) => watched.some((it) => isIn(it, path) || isIn(path, it));
  return team.views.collection('tasks').list({
    where: ({ state, ended = '', write, dir }) =>
      (state === 'running' || Date.parse(ended) >= time) && write !== false && Boolean(dir && overlaps(dir)),
  });
}

export const lookAtFolder: Look<Seen> = async (hub, watch, { seen, at }) => {
  requireYes(hub.site, watch);
  const files = await listFolders(hub.site, watch);
  const writers = writersSince(hub, watch, at);
  const stamps: Seen['stamps'] = {};
  let isUnsettled = false;
  for (const [path, { size, written, touched }] of files) {
    const isYoung = seen && writers.length === 0 && Math.abs(Date.now() - touched) < SETTLING_MS;
    const stamp = isYoung ? seen.stamps[path] : `${size} ${written}`;
    if (stamp) stamps[path] = stamp;
    isUnsettled ||= Boolean(isYoung);
  }
  if (!seen) return { seen: { stamps, unsaid: [] } };

  const changes = Object.keys({ ...seen.stamps, ...stamps })
    .filter((path) => seen.stamps[path] !== stamps[path])
    .sort()
    .map((path) => {
      const size = stamps[path] ? `, ${files.get(path)?.size} bytes` : '';
      return `${path}: ${verbFor(seen.stamps[path], stamps[path])}${size}`;
    });
  if (changes.length === 0) return { seen, isUnsettled };
  const trail = joined({ outside: true }, ...writers.map(({ origin }) => trailAfter(origin ?? {})));
  const agent = wokenBy(hub.team, watch);
  if (stemsFrom(trail, watch.id) || writers.some(({ owner }) => owner === agent))
    return { seen: { stamps, unsaid: [...seen.unsaid, ...changes].slice(-MOST_NAMED) } };
  const more = changes.length > MOST_NAMED ? [`and ${changes.length - MOST_NAMED} more`] : [];
  const earlier =
    seen.unsaid.length > 0 ? ['', 'Earlier, while your own work went on there:', ...seen.unsaid] : [];
  const material = [...changes.slice(0, MOST_NAMED), ...more, ...earlier].join('\n');
  return { seen: { stamps, unsaid: [] }, isUnsettled, news: { what: 'files changed', material, trail } };
};
