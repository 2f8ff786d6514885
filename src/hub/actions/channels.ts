import { z } from 'zod';
import { Channel } from '../../team/channels/channel.ts';
import { existingChannel } from '../../team/channels/posts.ts';
import { lastMessages } from '../../team/conversations/dialog.ts';
import { Message } from '../../team/conversations/transcript.ts';
import { allMarks, markConversation, unreadIn } from '../../team/conversations/unread.ts';
import { channelFolder } from '../../team/layout.ts';
import { defineAction } from './action.ts';
import { Limit } from './files.ts';

const channelOverview = defineAction({
  method: 'GET',
  route: 'feeds',
  summary: 'List the channels, each with its unread posts and its last one.',
  input: z.object({}),
  output: z.array(Channel.extend({ id: z.string(), unread: z.int(), last: Message.optional() })),
  async run({ team }) {
    const marks = await allMarks(team);
    const rows = team.views
      .collection('channels')
      .list()
      .map(async (channel) => ({
        ...channel,
        unread: await unreadIn(team, channelFolder(channel.id), marks),
        last: (await lastMessages(team, channelFolder(channel.id), 1))[0],
      }));
    return Promise.all(rows);
  },
});

const channelPosts = defineAction({
  method: 'GET',
  route: 'feeds/posts',
  summary: "Get a channel's latest posts, oldest first. By default 20.",
  input: z.object({ channel: z.string(), limit: Limit }),
  output: z.array(Message),
  run: ({ team }, { channel, limit = 20 }) =>
    lastMessages(team, channelFolder(existingChannel(team, channel).id), limit),
});

const markChannel = defineAction({
  method: 'POST',
  route: 'feeds/mark',
  summary: 'Mark a channel as read or unread, on every device.',
  input: z.strictObject({ channel: z.string(), unread: z.boolean().default(false) }),
  output: z.object({ channel: z.string(), unread: z.boolean() }),
  async run({ team, device }, { channel, unread }) {
    const { id } = existingChannel(team, channel);
    await markConversation(team, device.id, channelFolder(id), unread);
    return { channel: id, unread };
  },
});

export const channelActions = { channelOverview, channelPosts, markChannel };
