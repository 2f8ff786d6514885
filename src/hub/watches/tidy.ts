import type { Draft } from '../../engine/changes/change.ts';
import { type Hindrance, hindranceOf } from '../../team/watches/fire.ts';
import { kindOf, type Watch, watches } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { isFor, needsOf } from './needs.ts';
import { type Notice, PROGRESS, type Progress, SEEN, TOKEN, TOLD, type Told, tell } from './progress.ts';

/** Forgets what no watch needs any more. Returns the watches that can fire. Call it while history is not paused. */
export async function tidy(hub: Hub, draft: Draft): Promise<Watch[]> {
  const { team, state, site, changedFiles } = hub;
  const all = team.views.collection('watches').list();
  const live: Watch[] = [];
  for (const watch of all) if (!(await hindranceOf(hub, watch))) live.push(watch);
  // A file that cannot be read is not gone.
  const ids = new Set([...all.map(({ id }) => id), ...errorsOf(hub).keys()]);

  for (const [id, { condition }] of await state.entries<Progress>(PROGRESS)) {
    if (ids.has(id) || !condition) continue;
    draft.batch.put(PROGRESS + id, { isKnown: true });
    draft.batch.delete(SEEN + id);
  }
  for (const prefix of [TOKEN, TOLD])
    for (const [id] of await state.entries(prefix)) if (!ids.has(id)) draft.batch.delete(prefix + id);
  for (const id of changedFiles?.bursts.keys() ?? [])
    if (!live.some((watch) => watch.id === id && kindOf(watch) === 'files'))
      changedFiles?.drop(id, draft.batch);

  const needs = (some: Watch[]) => some.flatMap((watch) => needsOrNone(hub, watch));
  const [kept, asked] = [needs(all), needs(live)];
  for (const approval of site.approvals.list()) {
    const isNeeded = (approval.state === 'waiting' ? asked : kept).some((need) => isFor(approval, need));
    if (approval.by.startsWith('watches/') && !isNeeded) site.approvals.forget(approval.id);
  }
  return live;
}

/** A folder that cannot be looked at is its own watch's trouble, and must not stop the others. */
export function needsOrNone({ site }: Hub, watch: Watch) {
  try {
    return needsOf(site, watch);
  } catch {
    return [];
  }
}

/** The first error in each file that has one, by id. */
export function errorsOf({ team }: Hub): Map<string, { path: string; text: string }> {
  const errors = team.views.diagnostics('watches').filter(({ severity }) => severity === 'error');
  return new Map(
    errors
      .reverse()
      .map(({ path, line, message }) => [
        watches.idOf(path),
        { path, text: `${path}, line ${line}: ${message}.` },
      ]),
  );
}

/** Leaves a notice for each watch whose file is broken, or whose agent does not exist. */
export async function tellOfFaults(hub: Hub, draft: Draft): Promise<void> {
  const view = hub.team.views.collection('watches');
  const errors = errorsOf(hub);
  for (const id of new Set([...view.list().map(({ id }) => id), ...errors.keys()])) {
    const [watch, error] = [view.get(id), errors.get(id)];
    const path = error?.path ?? watch?.path ?? '';
    const hindrance: Hindrance | undefined = watch && (await hindranceOf(hub, watch));
    const meanwhile = watch
      ? 'Until it is fixed, its last good version holds.'
      : 'It does not fire until it is fixed.';
    const notices: Omit<Notice, 'path'>[] = [
      {
        topic: 'file',
        title: `The watch ${id} cannot be read`,
        text: error && (await hub.secrets.conceal(`${error.text} ${meanwhile}`)),
      },
      {
        topic: 'agent',
        title: `The watch ${id} has nobody to wake`,
        text: hindrance?.state === 'no-agent' ? hindrance.why : undefined,
      },
    ];
    const before = (await hub.state.get<Told>(TOLD + id)) ?? {};
    const told = notices.reduce((so, notice) => tell(hub.team, draft, so, { ...notice, path }), before);
    if (told !== before) draft.batch.put(TOLD + id, told);
  }
}
