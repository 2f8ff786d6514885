import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { definitionPath } from '../agents/built-ins.ts';
import { Name, Profile, writeProfile } from '../agents/profile.ts';
import { botIndex } from '../layout.ts';
import { IN_NO_LIST } from '../settings/lists.ts';
import { EMPTY_INDEX } from './bot.ts';
import { Handle, handleFor, takenIds } from './handle.ts';
import { defineOperation } from './operation.ts';
import { relist, requireSeat } from './seats.ts';
import { adoptSetUpChat } from './set-up-chat.ts';

export const add = defineOperation({
  name: 'bots/add',
  summary: 'Add a bot. It never replaces an agent that exists.',
  input: Profile.extend({ name: Name, handle: Handle.optional() }),
  title: ({ name }) => `Add the bot ${name}`,
  clearance: () => 'card',
  async apply(work, { handle, ...profile }) {
    const { team, draft } = work;
    requireSeat(team);
    const taken = takenIds(team);
    const id = handle ?? (await handleFor(profile.name, taken));
    const path = definitionPath(id);
    if (taken.has(id) || (await draft.read(path)) || (await draft.read(botIndex(id)))) {
      const message = `An agent, a conversation or a folder in bots/ already has the handle ${id}. Choose another.`;
      throw new CrewfoldError('conflict', 'handle-taken', message);
    }
    draft.write(path, composeMarkdown({ name: profile.name }, ''));
    await writeProfile(work, { id, path }, profile);
    draft.write(botIndex(id), EMPTY_INDEX);
    await relist(work, id, IN_NO_LIST);
    await adoptSetUpChat(work, id);
    return id;
  },
});
