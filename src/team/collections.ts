import { agents } from './agents/agent.ts';
import { bots } from './bots/bot.ts';
import { channels } from './channels/channel.ts';
import { inbox } from './inbox/note.ts';
import { facts } from './memory/fact.ts';
import { schedules } from './schedules/schedule.ts';
import { skills } from './skills/skill.ts';
import { tasks } from './tasks/task.ts';
import { watches } from './watches/watch.ts';

/** What `list` and the HTTP API offer, by name. */
export const collections = { agents, bots, skills, facts, tasks, schedules, watches, channels, inbox };
