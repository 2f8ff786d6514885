import { z } from 'zod';
import { combine } from '../../engine/changes/combine.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { contentOf, textOf } from '../../engine/files/content.ts';
import { checkedPath, isWithin, nameOf } from '../../engine/files/paths.ts';
import { inStyleOf } from '../../engine/merge/line-ends.ts';
import { botFolder } from '../layout.ts';
import { READ_CHARACTERS, tidyPath } from '../turns/reading-tools.ts';
import { defineTool } from '../turns/tool.ts';
import { bots } from './bot.ts';
import { standingOf } from './roster.ts';

export const writeNote = defineTool({
  name: 'write_note',
  aliases: ['write', 'edit', 'multiedit'],
  description: 'Write a whole file in your own folder. Edits that others made to it meanwhile are kept.',
  input: z.object({
    path: z.string().describe('From your own folder, such as AGENTS.md or matters/2027-03-01-trip/plan.md.'),
    content: z.string().max(READ_CHARACTERS).describe('The whole new text of the file.'),
  }),
  run(input, { team, author, bases }) {
    const own = botFolder(author.name);
    const given = checkedPath(tidyPath(input.path));
    if (/^\.git/i.test(nameOf(given))) {
      throw new CrewfoldError(
        'failed',
        'bad-path',
        `${given} would change what is synced and committed. Choose another name.`,
      );
    }
    // The other tools name files from the top of the team's folder, and models carry that over.
    const path = isWithin(own, given) ? given : `${own}/${given}`;
    return team.queue.change({ author }, async (draft) => {
      const current = await draft.read(path);
      // An index is what gives an agent a seat.
      if (!current && bots.matches(path) && standingOf(team, author.name) !== 'bot') {
        const message = `${path} is only for a bot with a seat. Choose another name.`;
        throw new CrewfoldError('failed', 'no-seat', message);
      }
      const base = bases.get(path, current);
      const baseText = base ? textOf(base.bytes) : '';
      if (baseText === undefined || baseText.length > READ_CHARACTERS) {
        throw new CrewfoldError(
          'failed',
          'not-text',
          `${path} is too long to be written whole, or is not text.`,
        );
      }
      const written = contentOf(base ? inStyleOf(baseText, input.content) : input.content, base?.executable);
      const { content, notes } = combine(path, base, current ?? written, { content: written, author });
      draft.write(path, content.bytes);
      for (const [notePath, note] of notes) draft.write(notePath, note.bytes);
      draft.batch.onStored(() => bases.set(path, written));

      if (content.hash === written.hash) return `Wrote ${path}.`;
      const overlap =
        notes.size > 0 ? ' Where both changed the same words theirs stayed, and yours are in the inbox.' : '';
      return `Wrote ${path}, merged with an edit that someone else made to it.${overlap}`;
    });
  },
});
