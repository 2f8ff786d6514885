import { z } from 'zod';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { AgentId, defineOperation } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { channelFolder } from '../layout.ts';
import { shortId, slugOf } from '../names.ts';
import { add as addSchedule } from '../schedules/operations.ts';
import { existingChannel, findChannel } from './posts.ts';

const LOOK_FOR_NEWS = "Look for what is new on the channel's topic, and post it.";

export const addChannel = defineOperation({
  name: 'channels/add',
  summary: 'Start a feed that an agent keeps on a topic.',
  isRoutine: true,
  input: z.strictObject({
    agent: AgentId,
    title: z.string().trim().min(1, 'give it a title').max(200),
    topic: z
      .string()
      .trim()
      .min(1, 'say what it is about')
      .max(20_000)
      .describe('What belongs in it, and how.'),
    cron: z.string().optional().describe('When to look for news, as in "0 8 * * *". It becomes a schedule.'),
  }),
  title: ({ title }) => `Add the channel ${title}`,
  clearance: (team, asker, { agent }) => (findAgent(team, agent)?.id === asker.id ? 'self' : 'main'),
  async apply({ team, draft }, { title, topic, cron, ...input }) {
    const { id: agent } = await definitionOf(team, input.agent, draft);
    const name = slugOf(title) || 'channel';
    // The posts of a channel that was removed are not this one's.
    const isLeftOver = !findChannel(team, name) && draft.isFolder(channelFolder(name));
    const id = isLeftOver ? `${name}-${shortId(4)}` : name;
    if (findChannel(team, id) || (await draft.read(`${channelFolder(id)}.md`)))
      throw new CrewfoldError(
        'conflict',
        'name-taken',
        `There is a channel ${id} already. Choose another title.`,
      );
    draft.write(`${channelFolder(id)}.md`, composeMarkdown({ agent, title }, `${topic}\n`));
    if (cron !== undefined) {
      const timed = parsed(addSchedule.input, { agent, cron, name: `channel-${id}`, prompt: LOOK_FOR_NEWS });
      // The views do not have the channel yet, so the schedule could not name it.
      const path = `schedules/${await addSchedule.apply({ team, draft }, timed)}.md`;
      await patch({ team, draft }, path, { channel: id });
    }
    return id;
  },
});

export const removeChannel = defineOperation({
  name: 'channels/remove',
  summary: 'Remove a channel, and the schedules and watches that fill it. Its posts stay in its folder.',
  input: z.strictObject({ channel: z.string().trim().min(1) }),
  title: ({ channel }) => `Remove the channel ${channel}`,
  clearance: () => 'card',
  async apply({ team, draft }, input) {
    const { id, path } = existingChannel(team, input.channel);
    draft.remove(path);
    for (const kind of ['schedules', 'watches'] as const)
      for (const it of team.views.collection(kind).list())
        if (it.channel && findChannel(team, it.channel)?.id === id) draft.remove(it.path);
    return id;
  },
});
