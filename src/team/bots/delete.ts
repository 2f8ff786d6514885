import { agents } from '../agents/agent.ts';
import { BUILT_IN_FILES } from '../agents/built-ins.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { isOwnPicture } from '../agents/picture.ts';
import { findChannel } from '../channels/posts.ts';
import { reportFailure } from '../colleagues/replies.ts';
import { botFolder, conversationFolder } from '../layout.ts';
import { IN_NO_LIST } from '../settings/lists.ts';
import { defineOperation, type Work } from './operation.ts';
import { patch, removeFolder } from './patch.ts';
import { mainBot } from './roster.ts';
import { handOver, relist, WithSuccessor } from './seats.ts';

type IsIt = (name: unknown) => boolean;

export const remove = defineOperation({
  name: 'bots/delete',
  summary:
    'Delete an agent with its notes, dialog, jobs, waiting messages, schedules, watches, tasks and inbox notes. Its channels go to the main bot, and memory stays.',
  input: WithSuccessor,
  onHost: true,
  title: ({ id }) => `Delete ${id}`,
  clearance: () => 'card',
  basis: (team, { id }) => findAgent(team, id),
  async apply(work, input) {
    const { team, draft } = work;
    const { id } = await definitionOf(team, input.id, draft);
    const isIt: IsIt = (name) => typeof name === 'string' && findAgent(team, name)?.id === id;
    await handOver(work, id, input.successor);
    await relist(work, id, { ...IN_NO_LIST, deleted: BUILT_IN_FILES.has(id) });

    for (const path of team.queue.pathsWithin('agents'))
      if (agents.matches(path) ? agents.idOf(path) === id : isOwnPicture(id, path)) draft.remove(path);
    removeFolder(work, botFolder(id));
    await dropLetters(work, id, isIt, await leaveConversations(work, id, isIt));
    const heir = mainBot(team) === id ? findAgent(team, input.successor ?? '')?.id : mainBot(team);
    await passOnChannels(work, isIt, heir);
    for (const task of team.views.collection('tasks').list())
      if (isIt(task.owner)) removeFolder(work, `tasks/${task.id}`);
    // A note that is about a file holds words that a merge set aside, which are nowhere else.
    for (const note of team.views.collection('inbox').list())
      if ((note.author === id && !note.file) || isIt(note.input?.id)) draft.remove(note.path);
    for (const { path, holders = [] } of team.views.collection('skills').list()) {
      const left = holders.filter((holder) => !isIt(holder));
      if (left.length < holders.length)
        await patch(work, path, { holders: left.length > 0 ? left : undefined });
    }
    return id;
  },
});

/** Its schedules and watches go with it, but for those that fill a channel. */
async function passOnChannels(work: Work, isIt: IsIt, heir: string | undefined): Promise<void> {
  const { team, draft } = work;
  for (const { agent, path } of team.views.collection('channels').list())
    if (isIt(agent) && heir) await patch(work, path, { agent: heir });
  for (const kind of ['schedules', 'watches'] as const)
    for (const it of team.views.collection(kind).list()) {
      if (!isIt(it.agent)) continue;
      const keeper = it.channel && findChannel(team, it.channel)?.agent;
      const next = isIt(keeper) ? heir : keeper;
      if (next) await patch(work, it.path, { agent: next });
      else draft.remove(it.path);
    }
}

/** Returns the ids of the conversations that go with it. */
async function leaveConversations(work: Work, id: string, isIt: IsIt): Promise<Set<string>> {
  const conversations = work.team.views.collection('conversations');
  const gone = new Set(conversations.get(id) ? [] : [id]);
  for (const conversation of conversations.list({ where: ({ members }) => members.some(isIt) })) {
    const members = conversation.members.filter((member) => !isIt(member));
    if (conversation.kind === 'group' || members.length > 0)
      await patch(work, conversation.path, { members });
    else gone.add(conversation.id);
  }
  for (const conversation of gone) removeFolder(work, conversationFolder(conversation));
  return gone;
}

async function dropLetters(work: Work, id: string, isIt: IsIt, gone: Set<string>): Promise<void> {
  for (const letter of work.team.views.collection('outbox').list()) {
    const isForIt = gone.has(letter.to) || isIt(letter.to) || letter.member === id;
    const isAwaitedByIt = letter.replyTo?.member === id;
    if (isForIt || letter.from === id) work.draft.remove(letter.path);
    else if (isAwaitedByIt) await patch(work, letter.path, { replyTo: undefined });
    if (isForIt && !isAwaitedByIt) reportFailure(work.draft, letter, id, 'It was deleted.');
  }
}
