import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import { HUB } from '../../team/conversations/letter.ts';
import { checkNotPaused } from '../../team/turns/stage.ts';
import { fire, hindranceOf } from '../../team/watches/fire.ts';
import { bounded, type News, newsOfFiles } from '../../team/watches/news.ts';
import { conditionOf, kindOf, type Watch } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { stageOf } from '../turns.ts';
import { type Look, lookAtCommand, lookAtPage, type Sight } from './look.ts';
import { lookAtFolder } from './look-at-folder.ts';
import { PROGRESS, type Progress, rightsOf, SEEN, TOLD, type Told, tell } from './progress.ts';

export const BY_HUB = { author: { name: HUB } };

const LOOKS = { url: lookAtPage, command: lookAtCommand, folder: lookAtFolder } as Record<
  string,
  Look<unknown>
>;

export interface Checked {
  progress: Progress;
  hasFired: boolean;
  isUnsettled?: boolean | undefined;
  /** It asked for a yes, which has a note of its own. */
  lacksYes?: boolean;
  /** The watch was changed meanwhile, so nothing was kept. */
  isOutdated?: boolean;
}

const underWay = new WeakMap<Hub, Map<string, Promise<Checked>>>();

/** Checks a watch now, or joins the check that is under way. What it saw is stored with the waking, or not at all. */
export function check(hub: Hub, watch: Watch): Promise<Checked> {
  const checks = underWay.get(hub) ?? new Map<string, Promise<Checked>>();
  const checking = checks.get(watch.id) ?? checkNow(hub, watch).finally(() => checks.delete(watch.id));
  underWay.set(hub, checks.set(watch.id, checking));
  return checking;
}

/** While git has other files in the folder, the watches there are not today's. */
export function checkAtRest(hub: Hub): void {
  checkNotPaused(stageOf(hub));
  if (hub.history.gitIsWorking())
    throw new CrewfoldError('unavailable', 'history-paused', 'Git is at work in the folder. Try again.');
}

/** The watch as its file is at this moment, if it may still fire for what `asked` was waiting for. */
export async function stillWanted(hub: Hub, draft: Draft, asked: Watch): Promise<Watch | undefined> {
  checkAtRest(hub);
  await draft.read(asked.path);
  const watch = hub.team.views.collection('watches').get(asked.id);
  return watch && conditionOf(watch) === conditionOf(asked) && !(await hindranceOf(hub, watch))
    ? watch
    : undefined;
}

async function checkNow(hub: Hub, asked: Watch): Promise<Checked> {
  const { team, state } = hub;
  const { id, path } = asked;
  const [condition, checked] = [conditionOf(asked), Date.now()];
  const stored = await state.get<Progress>(PROGRESS + id);
  const before = stored?.condition === condition ? stored : {};
  const seen = before === stored ? await state.get(SEEN + id) : undefined;
  const conceal = (text: string) => hub.secrets.conceal(text);

  let sight: Sight<unknown> = { seen };
  let failure: unknown;
  try {
    const earlier = { seen, at: before.looked ?? checked, isStranger: !stored?.isKnown };
    sight = (await LOOKS[kindOf(asked)]?.(hub, asked, earlier, hub.halted)) ?? sight;
  } catch (error) {
    failure = error;
  }
  if (hub.halted.aborted) throw new CrewfoldError('unavailable', 'closing', 'The hub is stopping.');
  const lacksYes = codeOf(failure) === 'not-approved';
  const trouble = failure ? await bounded(messageOf(failure), conceal, 500) : undefined;
  const remark = sight.remark && (await bounded(sight.remark.trim(), conceal, 300));

  return team.queue.change(BY_HUB, async (draft) => {
    const watch = await stillWanted(hub, draft, asked);
    if (!watch) return { progress: before, hasFired: false, isOutdated: true };
    const news = sight.news ?? (await takeBurst(hub, draft, watch));
    const hasFired = news !== undefined && (await fire(hub, draft, watch, news));
    const progress = {
      ...{ ...before, condition, rights: rightsOf(asked), remark },
      ...(lacksYes ? { checked: undefined, trouble: undefined } : { checked, trouble }),
      isKnown: stored?.isKnown || !failure,
      ...(!failure && { looked: checked }),
      ...(hasFired && { fired: Date.now() }),
    };
    draft.batch.put(PROGRESS + id, progress);
    if (sight.seen !== seen || before !== stored) draft.batch.put(SEEN + id, sight.seen);

    const { check: last, ...others } = (await state.get<Told>(TOLD + id)) ?? {};
    const told = last && before === stored ? { ...others, check: last } : others;
    const text =
      progress.trouble && `${trouble}\n\nIt is tried again; \`crewfold watch list\` shows how it stands.`;
    const title = `The watch ${id} cannot be checked`;
    draft.batch.put(TOLD + id, tell(team, draft, told, { topic: 'check', title, path, text }));
    return { progress, hasFired, lacksYes, isUnsettled: sight.isUnsettled };
  });
}

async function takeBurst(hub: Hub, draft: Draft, watch: Watch): Promise<News | undefined> {
  const { team, changedFiles: changed } = hub;
  const burst = changed?.bursts.get(watch.id);
  if (!changed || !burst) return undefined;
  changed.drop(watch.id, draft.batch);
  if (burst.condition !== conditionOf(watch)) return undefined;
  return newsOfFiles({ team, changed, conceal: (text) => hub.secrets.conceal(text) }, watch, burst);
}
