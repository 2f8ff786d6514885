import type { Command } from 'commander';

export function recallCommands(_program: Command, _memory: Command): void {}
