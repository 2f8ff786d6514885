import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { findAgent } from '../agents/definitions.ts';
import { request } from '../cards/request.ts';
import { MAX_MESSAGE_CHARACTERS } from '../conversations/letter.ts';
import { channelFolder } from '../layout.ts';
import { defineTool, type Place, type Tool } from '../turns/tool.ts';
import type { Channel } from './channel.ts';
import { addChannel } from './operations.ts';
import { addPost, existingChannel } from './posts.ts';

export const channelsKept = ({ team, agent }: Place): Channel[] =>
  team.views.collection('channels').list({ where: (it) => findAgent(team, it.agent)?.id === agent.id });

const keepChannel = defineTool({
  name: 'keep_channel',
  aliases: ['channels'],
  description: 'Start a feed of your own on a topic that the user wants followed, apart from your dialog.',
  input: addChannel.input.omit({ agent: true }),
  run: (input, turn) => request(turn, addChannel, { ...input, agent: turn.agent.id }),
});

const postToChannel = defineTool({
  name: 'post_to_channel',
  aliases: ['channels'],
  description: 'Add a post to a channel that you keep.',
  input: z.object({ channel: z.string(), text: z.string().trim().min(1).max(MAX_MESSAGE_CHARACTERS) }),
  isHarmless: true,
  isFor: (place) => channelsKept(place).length > 0,
  async run({ channel, text }, turn) {
    const { id, agent } = existingChannel(turn.team, channel);
    if (!channelsKept(turn).some((it) => it.id === id))
      throw new CrewfoldError('failed', 'forbidden', `${agent} keeps ${id}, and only it posts there.`);
    await turn.team.queue.change({ author: turn.author }, (draft) => addPost(draft, turn, id, text));
    turn.wroteTo.add(channelFolder(id));
    return `Posted in ${id}.`;
  },
});

export const channelTools: readonly Tool[] = [keepChannel, postToChannel];
