import type { Diagnostic } from '../../engine/diagnostic.ts';
import { readDocument } from '../../engine/documents/document.ts';
import { textOf } from '../../engine/files/content.ts';
import { asSpelt } from '../../engine/views/read-item.ts';
import { findChannel } from '../../team/channels/posts.ts';
import type { Team } from '../../team/team.ts';
import { wokenBy } from '../../team/watches/woken.ts';

/** What no file shows by itself: an agent or a channel that does not exist. */
export async function checkWatches(team: Team): Promise<Diagnostic[]> {
  const found: Diagnostic[] = [];
  for (const watch of team.views.collection('watches').list()) {
    const { path, channel } = watch;
    const field = !wokenBy(team, watch) ? 'agent' : channel && !findChannel(team, channel) && 'channel';
    if (!field) continue;
    const [content] = await team.queue.contents([path]);
    const document = readDocument((content && textOf(content.bytes)) ?? '', 'markdown');
    const line = document.lineOf(asSpelt(document.fields, [field]));
    const effect = field === 'agent' ? 'it wakes nobody' : 'its results go to the inbox';
    const message = `there is no ${field} "${watch[field]}", so ${effect}`;
    found.push({ path, line, severity: 'warning', code: `no-${field}`, message });
  }
  return found;
}
