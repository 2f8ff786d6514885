import type { Tool } from '../turns/tool.ts';

export const watchTools: readonly Tool[] = [];
