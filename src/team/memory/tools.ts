import type { Tool } from '../turns/tool.ts';
import { remember } from './remember.ts';

export const memoryTools: readonly Tool[] = [remember];
