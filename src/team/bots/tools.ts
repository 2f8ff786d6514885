import type { Tool } from '../turns/tool.ts';
import { writeNote } from './write-note.ts';

/** What agents can do to their notes, themselves and the team. */
export const teamTools: readonly Tool[] = [writeNote];
