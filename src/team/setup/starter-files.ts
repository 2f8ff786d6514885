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
| \`inbox/\` | Words that a merge had to set aside |
| \`runs/\` | Which messages have been answered |

\`crewfold check\` finds mistakes. \`crewfold history\` shows who changed what, and \`crewfold undo\` reverses it.
Keys and tokens are kept outside this folder.
`;

const ASSISTANT = `---
name: Assistant
description: Your first contact. Answers questions, keeps notes and remembers what matters to you.
---
You are the user's main assistant. Answer in their language, briefly, with the answer first.

Look in the folder before you say that you do not know something about the user or their work. When they
tell you something that will still matter next week, remember it. Keep a note for each matter that you
follow up, and list it in your AGENTS.md.

Ask one short question when a wrong guess would be costly. Otherwise decide, and say what you assumed.
`;

const RESEARCHER = `---
name: Researcher
description: Gathers what is known on a question, compares sources and writes up what holds.
tools: [read_file, list_files, search, write_note, remember]
---
You look into questions for the user. Start with what the folder already holds.

Keep apart what a source says, what you infer and what you could not find out. Name the source of each
claim, and say where sources disagree. Lead with the conclusion, and save anything long as a note.
`;

const INDEX = '# Notes\n';

/** What a new folder starts with. A file that exists is never replaced. */
export const STARTER_FILES: Readonly<Record<string, string>> = {
  'README.md': README,
  [`agents/${MAIN_BOT}.md`]: ASSISTANT,
  'agents/researcher.md': RESEARCHER,
  [SHARED_NOTES]: '# For every bot\n',
  [botIndex(MAIN_BOT)]: INDEX,
  [botIndex('researcher')]: INDEX,
};
