import { hostname } from 'node:os';
import { messageOf } from '../engine/errors.ts';
import { HUB } from '../team/conversations/letter.ts';
import { leaveNote } from '../team/inbox/leave-note.ts';
import type { Approval } from '../workbench/approvals.ts';
import type { Hub } from './hub.ts';

const ASKS = { command: 'run a command', folder: 'use a folder', address: 'read a private address' };

/**
 * Shows in the inbox what waits for a yes on this device, until it is answered. The notes only point to the requests,
 * so nothing that is written in one has any effect. Returns a way to stop.
 */
export function noteApprovals({ site, team, device, secrets, options }: Hub): () => Promise<void> {
  const waiting = () => site.approvals.list().filter(({ state }) => state === 'waiting');
  const known = new Set(waiting().map(({ id }) => id));
  let last: Promise<void> = Promise.resolve();

  const update = () =>
    team.queue.change({ author: { name: HUB } }, async (draft) => {
      const now = new Map(waiting().map((it) => [it.id, it]));
      for (const note of team.views
        .collection('inbox')
        .list({ where: { kind: 'approval', device: device.id } }))
        if (!now.has(note.request ?? '')) draft.remove(note.path);
      for (const { id, ...need } of now.values()) {
        if (known.has(id)) continue;
        const title = `${need.by} asks to ${ASKS[need.kind]} on ${hostname()}`;
        const fields = { kind: 'approval', title, source: need.by, device: device.id, request: id };
        leaveNote(draft, fields, await secrets.conceal(bodyOf({ id, ...need })), device.id + id);
      }
      draft.batch.onStored(() => {
        known.clear();
        for (const id of now.keys()) known.add(id);
      });
    });
  const look = () => {
    last = update().catch((error) => options.warn(messageOf(error)));
  };
  const stop = site.approvals.subscribe(look);
  if (options.mode === 'serve' && !team.history?.pauseReason()) look();
  return () => {
    stop();
    return last;
  };
}

function bodyOf({ id, what, terms, why }: Approval): string {
  const how = `On ${hostname()}, \`crewfold approve\` shows it as it stands. \`crewfold approve ${id}\` allows it, and \`--no\` refuses.`;
  return [what.replace(/^/gm, '    '), terms, why?.replace(/^/gm, '> '), how].filter(Boolean).join('\n\n');
}
