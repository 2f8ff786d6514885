import type { Action } from './action.ts';

export const mirrorActions: Action[] = [];
