import { z } from 'zod';
import { AgentId } from '../bots/operation.ts';
import { request } from '../cards/request.ts';
import { defineTool, type Tool } from '../turns/tool.ts';
import { addWatch, pauseWatch, removeWatch, resumeWatch, WatchId } from './operations.ts';
import { kindOf, waitsFor } from './watch.ts';

const NEXT_STEP = {
  command: ' It runs only after the user has said yes on the host, with `crewfold approve`. Tell them.',
  folder: ' It starts only after the user has said yes on the host, with `crewfold approve`. Tell them.',
  webhook: ' The user gets its address and token with `crewfold watch token <id>`. Tell them.',
  files: '',
  url: '',
};

const setWatch = defineTool({
  name: 'set_watch',
  aliases: ['watches'],
  description:
    'Be woken when something happens. Give one of files, url, command or webhook. ' +
    'Checking costs nothing, so prefer it to a schedule that looks again and again.',
  input: addWatch.input.extend({ agent: AgentId.optional().describe('Whom it wakes. By default you.') }),
  run: async (input, turn) =>
    (await request(turn, addWatch, { ...input, agent: input.agent ?? turn.agent.id })) +
    NEXT_STEP[kindOf(input)],
});

const ACTIONS = { pause: pauseWatch, resume: resumeWatch, remove: removeWatch };

const hasWatches: Tool['isFor'] = ({ team }) => team.views.collection('watches').size > 0;

const manageWatch = defineTool({
  name: 'manage_watch',
  aliases: ['watches'],
  description: 'Pause, resume or remove a watch.',
  input: z.strictObject({ watch: WatchId, action: z.enum(['pause', 'resume', 'remove']) }),
  isFor: hasWatches,
  run: ({ watch, action }, turn) => request(turn, ACTIONS[action], { watch }),
});

const listWatches = defineTool({
  name: 'list_watches',
  aliases: ['watches'],
  onlyReads: true,
  description: "List the team's watches. Each is in watches/<id>.md.",
  input: z.strictObject({}),
  isFor: hasWatches,
  run: async (_input, { team }) =>
    team.views
      .collection('watches')
      .list()
      .map((it) => `${it.id}${it.enabled ? '' : ' (paused)'} wakes ${it.agent} on ${waitsFor(it)}`)
      .join('\n') || 'There are none.',
});

export const watchTools: readonly Tool[] = [setWatch, manageWatch, listWatches];
