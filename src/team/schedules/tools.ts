import type { Tool } from '../turns/tool.ts';

export const scheduleTools: readonly Tool[] = [];
