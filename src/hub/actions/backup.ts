import type { Action } from './action.ts';

export const backupActions: Action[] = [];
