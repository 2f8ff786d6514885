import { z } from 'zod';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { slugOf } from '../names.ts';
import { defineTool } from '../turns/tool.ts';
import { DEFAULT_GROUP } from './fact.ts';

export const remember = defineTool({
  name: 'remember',
  isHarmless: true,
  aliases: ['memory', 'write'],
  description:
    "Save one fact in the team's memory, as a sentence that makes sense by itself. Never a secret.",
  input: z.object({
    text: z.string().trim().min(1).max(4000),
    group: z.string().optional().describe('Such as you, preferences, people, places, projects or timeline.'),
    title: z.string().max(200).optional(),
    tags: z.array(z.string()).max(20).optional(),
  }),
  run({ text, group = '', ...given }, { team, author, now }) {
    return team.queue.change({ author }, async (draft) => {
      const [same] = team.views.collection('facts').list({ where: (fact) => fact.text === text, limit: 1 });
      if (same) return `Already remembered, in ${same.path}.`;
      const stem = `memory/${slugOf(group) || DEFAULT_GROUP}/${slugOf(given.title ?? text) || 'fact'}`;
      let path = `${stem}.md`;
      for (let number = 2; await draft.read(path); number++) path = `${stem}-${number}.md`;
      const fields = { ...given, created: now().date, agent: author.name, turn: author.turn };
      draft.write(path, composeMarkdown(fields, `${text.replaceAll('\0', '')}\n`));
      return `Remembered, in ${path}.`;
    });
  },
});
