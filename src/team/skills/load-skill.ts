import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { checkedPath, isWithin, parentOf } from '../../engine/files/paths.ts';
import { readFile, tidyPath } from '../turns/reading-tools.ts';
import { defineTool } from '../turns/tool.ts';
import { findSkill, isShared, skillsOf } from './holders.ts';

const LISTED_FILES = 100;

export const loadSkill = defineTool({
  name: 'load_skill',
  onlyReads: true,
  // It gives nothing that reading the folder would not, and subagent files name skills without the tool for them.
  aliases: ['skill', 'skills', 'read', 'read_file'],
  description: "Load one of your skills' instructions, or a file that lies beside them.",
  input: z.object({
    name: z.string().describe("The skill's id."),
    file: z.string().optional().describe("From the skill's folder, such as references/forms.md."),
    offset: z.int().min(0).optional().describe('The character to start from, in a long file.'),
  }),
  isFor: ({ team, agent }) => skillsOf(team, agent).length > 0,
  async run({ name, file, offset }, turn) {
    const { team, agent } = turn;
    await team.settle();
    const skill = findSkill(team, name);
    if (!skill || !skillsOf(team, agent).some(({ id }) => id === skill.id)) {
      const holders = skill && !isShared(skill) && skill.holders?.join(', ');
      const way = holders
        ? `It belongs to ${holders}; send the work there.`
        : 'Your instructions list yours.';
      throw new CrewfoldError('not-found', 'no-skill', `You have no skill "${name}". ${way}`);
    }
    const folder = parentOf(skill.path);
    const given = file ? checkedPath(tidyPath(file)) : skill.path;
    const text = await readFile.run(
      { path: isWithin(folder, given) ? given : `${folder}/${given}`, offset },
      turn,
    );
    const beside = team.queue
      .pathsWithin(folder)
      .flatMap((path) => (path === skill.path ? [] : path.slice(folder.length + 1)));
    if (file || beside.length === 0) return text;
    const more = beside.length > LISTED_FILES ? `, and ${beside.length - LISTED_FILES} more` : '';
    return `${text}\n[Files beside it, to load with \`file\`: ${beside.sort().slice(0, LISTED_FILES).join(', ')}${more}.]`;
  },
});
