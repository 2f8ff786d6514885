import type { Action } from './action.ts';

export const inboxActions: Action[] = [];
