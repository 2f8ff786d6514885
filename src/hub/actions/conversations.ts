import { basename, isAbsolute } from 'node:path';
import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { readGivenFile } from '../../engine/files/given-file.ts';
import { changeFields } from '../../team/agents/change-fields.ts';
import { definitionOf, findAgent } from '../../team/agents/definitions.ts';
import { addressOf, existingConversation } from '../../team/conversations/address.ts';
import { attach as attachHere, checkAttachmentSize } from '../../team/conversations/attachments.ts';
import { lastMessages } from '../../team/conversations/dialog.ts';
import { setGroup } from '../../team/conversations/groups.ts';
import { Listed, listConversations } from '../../team/conversations/listing.ts';
import { Message } from '../../team/conversations/transcript.ts';
import { markConversation } from '../../team/conversations/unread.ts';
import { PURPOSES, Way } from '../../team/turns/thinking.ts';
import { concealFile } from '../vault/conceal-file.ts';
import { defineAction } from './action.ts';
import { Limit } from './files.ts';

const Name = z.string().describe('A bot or a conversation.');

const dialogs = defineAction({
  method: 'GET',
  route: 'dialogs',
  summary:
    "List the bots' dialogs and the group chats: the main bot, the pinned ones, then by your last message.",
  onHost: true,
  mirrored: true,
  input: z.object({ all: z.stringbool().or(z.boolean()).optional().describe('Jobs and archived bots too.') }),
  output: z.array(Listed),
  run: (hub, { all = false }) =>
    listConversations(
      hub.team,
      hub.working.map((turn) => turn.conversation.id),
      all,
      (text) => hub.secrets.conceal(text),
    ),
});

const messages = defineAction({
  method: 'GET',
  route: 'messages',
  summary: "Get a conversation's latest messages, oldest first. By default 20.",
  input: z.object({ conversation: Name, limit: Limit }),
  output: z.array(Message),
  run: ({ team }, { conversation, limit = 20 }) =>
    lastMessages(team, existingConversation(team, conversation).id, limit),
});

const mark = defineAction({
  method: 'POST',
  route: 'mark',
  summary: 'Mark a conversation as read or unread, on every device.',
  input: z.strictObject({ conversation: Name, unread: z.boolean().default(false) }),
  output: z.object({ conversation: z.string(), unread: z.boolean() }),
  async run({ team, device }, { conversation, unread }) {
    const { id } = existingConversation(team, conversation);
    await markConversation(team, device.id, id, unread);
    return { conversation: id, unread };
  },
});

const group = defineAction({
  method: 'POST',
  route: 'group',
  summary: 'Start a group chat, or change the members of the one with that title.',
  input: z.strictObject({
    title: z.string().trim().min(1).max(200),
    members: z.array(z.string()).min(2, 'a group needs two bots or more').max(20, 'a group can have 20 bots'),
  }),
  conceals: ['title'],
  output: z.object({ id: z.string(), members: z.array(z.string()) }),
  run: ({ team }, { title, members }) => setGroup(team, title, members),
});

const attach = defineAction({
  method: 'POST',
  route: 'attach',
  summary: 'Copy a file into the folder, to send with a message. Give `file`, or `name` and `base64`.',
  input: z.strictObject({
    agent: Name,
    file: z
      .string()
      .refine(isAbsolute, 'use an absolute path')
      .optional()
      .describe("A path on the hub's machine."),
    name: z.string().min(1).max(200).optional(),
    base64: z.base64().optional(),
  }),
  output: z.object({ path: z.string() }),
  async run({ team, secrets }, { agent, file, name = file && basename(file), base64 }) {
    const { id, isNew, members } = addressOf(team, agent);
    const bytes = file
      ? await readGivenFile(file, 'not-a-file', checkAttachmentSize)
      : base64 !== undefined && Buffer.from(base64, 'base64');
    if (!bytes || !name)
      throw new CrewfoldError('usage', 'bad-input', 'Give `file`, or `name` and `base64`.');
    return {
      path: await attachHere(
        team,
        (isNew && members[0]) || id,
        name,
        await concealFile(secrets, name, bytes),
      ),
    };
  },
});

const Setting = z.string().trim().min(1).nullable().optional();

const thinking = defineAction({
  method: 'POST',
  route: 'thinking',
  summary: 'Set how an agent thinks in one kind of work, and get the result. `null` clears a field.',
  input: z.strictObject({
    agent: z.string(),
    for: z.enum(PURPOSES).default('dialog'),
    brain: Setting,
    mode: Way.shape.mode.describe('Choosing one clears `model` and `effort`, unless they are given too.'),
    model: Setting,
    effort: Setting,
  }),
  output: Way,
  async run({ team }, { agent: name, for: purpose, ...given }) {
    const agent = await definitionOf(team, name);
    // A model's name means nothing to another brain.
    const cleared = {
      ...(given.mode && { model: null, effort: null }),
      ...(given.brain !== undefined && { model: null }),
    };
    const fields = Object.entries({ ...cleared, ...given }).map(([key, value]) => [
      `thinking.${purpose}.${key}`,
      value === null || (key === 'mode' && value === 'auto') ? undefined : value,
    ]);
    if (fields.length > 0) await changeFields(team, agent, Object.fromEntries(fields));
    return findAgent(team, agent.id)?.thinking?.[purpose] ?? {};
  },
});

export const conversationActions = { dialogs, messages, mark, group, attach, thinking };
