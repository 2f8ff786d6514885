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

/** Cards, what agents have told the user, and the posts of a channel. */
const DELIVERED = /^(inbox\/[\d-]+-(card|result|question|warning|approval)-\w+\.md$|channels\/[^/]+\/)/;

/** A record tells what happened, so no undo reverses it. */
export const isRecord = (path: string): boolean =>
  RECORDS.some((folder) => isWithin(folder, path)) || DELIVERED.test(path);

export const SHARED_NOTES = 'bots/AGENTS.md';

export const conversationFolder = (id: string): string => `conversations/${id}`;

export const channelFolder = (id: string): string => `channels/${id}`;

export const botFolder = (bot: string): string => `bots/${bot}`;

export const botIndex = (bot: string): string => `${botFolder(bot)}/AGENTS.md`;
