import type { Operation } from '../bots/operation.ts';

export const scheduleOperations: readonly Operation[] = [];
