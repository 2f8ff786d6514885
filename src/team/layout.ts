import { isWithin } from '../engine/files/paths.ts';

/** The folders that a new data folder starts with. They stay when they are empty. */
export const FOLDERS = [
  'agents',
  'bots',
  'memory',
  'skills',
  'conversations',
  'tasks',
  'schedules',
  'watches',
  'channels',
  'inbox',
  'outbox',
];

const RECORDS = ['conversations', 'outbox', 'read', 'tasks', 'runs'];

const CARD = /^inbox\/[\d-]+-card-\w+\.md$/;

/** A record tells what happened, so no undo reverses it. */
export const isRecord = (path: string): boolean =>
  RECORDS.some((folder) => isWithin(folder, path)) || CARD.test(path);

export const SHARED_NOTES = 'bots/AGENTS.md';

export const conversationFolder = (id: string): string => `conversations/${id}`;

export const botFolder = (bot: string): string => `bots/${bot}`;

export const botIndex = (bot: string): string => `${botFolder(bot)}/AGENTS.md`;
