import type { Action } from './action.ts';

export const successionActions: Action[] = [];
