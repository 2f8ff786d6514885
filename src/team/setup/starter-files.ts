import { BUILT_IN_FILES, definitionPath } from '../agents/built-ins.ts';
import { EMPTY_INDEX } from '../bots/bot.ts';
import { botIndex, SHARED_NOTES } from '../layout.ts';

export const MAIN_BOT = 'assistant';

const README = `# Your Crewfold team

Everything here is a plain file. Save one in any editor and it counts at once.

| Path | What it holds |
|---|---|
| \`settings.json\` | What holds for the whole team |
| \`agents/<id>.md\` | An agent: fields on top, its instructions below |
| \`bots/AGENTS.md\` | Notes that every bot reads in every turn |
| \`bots/<id>/\` | A bot's own notes. It reads its \`AGENTS.md\` in every turn |
| \`memory/\` | One fact a file. A single sentence is enough |
| \`skills/<name>/SKILL.md\` | Instructions for one kind of job |
| \`conversations/<id>/<date>.md\` | What was said |
| \`tasks/\`, \`schedules/\` | Delegated work, and turns that start by time |
| \`inbox/\` | Cards that wait for your yes, and words that a merge had to set aside |
| \`runs/\` | Which messages have been answered |

\`crewfold check\` finds mistakes. \`crewfold history\` shows who changed what, and \`crewfold undo\` reverses it.
Keys and tokens are kept outside this folder.
`;

/** What a new folder starts with. A file that exists is never replaced. */
export const STARTER_FILES: Readonly<Record<string, string>> = {
  'README.md': README,
  ...Object.fromEntries([...BUILT_IN_FILES].map(([id, text]) => [definitionPath(id), text])),
  [SHARED_NOTES]: '# For every bot\n',
  [botIndex(MAIN_BOT)]: EMPTY_INDEX,
  [botIndex('researcher')]: EMPTY_INDEX,
};
