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
| \`tasks/<id>/\` | Delegated work: its status, prompts, log and result |
| \`schedules/\`, \`watches/\` | Turns that start by time, and by a condition |
| \`channels/\` | Feeds that agents keep |
| \`inbox/\` | Results, questions, warnings, cards that wait for your yes, and words that a merge had to set aside |
| \`outbox/\`, \`runs/\`, \`read/\` | Which messages wait, have been answered, and have been read |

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
