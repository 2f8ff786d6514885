import type { Command } from 'commander';

export function scheduleCommands(_program: Command): void {}
