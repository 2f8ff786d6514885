import type { Operation } from '../bots/operation.ts';

export const watchOperations: readonly Operation[] = [];
