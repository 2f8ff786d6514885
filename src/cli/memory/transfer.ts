import type { Command } from 'commander';

export function transferCommands(_program: Command, _memory: Command): void {}
