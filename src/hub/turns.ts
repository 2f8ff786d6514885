import { hostname } from 'node:os';
import { messageOf } from '../engine/errors.ts';
import { Chains } from '../team/colleagues/chain.ts';
import { Dispatcher } from '../team/turns/dispatcher.ts';
import { noteInterrupted } from '../team/turns/shelving.ts';
import type { Stage } from '../team/turns/stage.ts';
import type { Hub } from './hub.ts';
import { recallInTurns } from './memory/recall.ts';
import { shelfOf } from './tasks.ts';

export interface Turns {
  stage: Stage;
  dispatcher: Dispatcher;
}

/** What a turn needs from this hub. It starts nothing. */
export function stageOf(hub: Hub, running: () => Dispatcher['running'] = () => new Set()): Stage {
  const { team, history, runs, machines, device, site } = hub;
  return {
    ...{
      team,
      history,
      runs,
      machines,
      halted: hub.halted,
      told: new Map(),
      chains: new Chains(),
    },
    conceal: (text) => hub.secrets.conceal(text),
    recall: recallInTurns(hub),
    tasks: () => hub.tasks,
    approvedFolders: () => [
      ...new Set(
        site.approvals
          .list()
          .flatMap((it) => (it.kind === 'folder' && it.state === 'granted' ? it.what : [])),
      ),
    ],
    webTools: async (watching) => (await import('../workbench/web/tools.ts')).webTools(site, watching),
    async around(agent) {
      const online = [hostname()];
      for (const { id, name } of device.data.replicas) if (await hub.isConnected(id)) online.push(name);
      return {
        online,
        tasks: await shelfOf(hub).open(agent),
        working: [...running()].map((turn) => ({ agent: turn.agent, conversation: turn.conversation.id })),
      };
    },
  };
}

/** Starts delivering the host's outbox. */
export function startTurns(hub: Hub): Turns {
  const stage: Stage = stageOf(hub, () => dispatcher.running);
  const dispatcher: Dispatcher = new Dispatcher(stage, hub.options.warn);
  const isRunning = (id?: string) => [...dispatcher.running].some((turn) => turn.id === id);
  const noted = noteInterrupted(stage, isRunning).catch((error) => hub.options.warn(messageOf(error)));
  dispatcher.track('interrupted turns', noted);
  return { stage, dispatcher };
}
