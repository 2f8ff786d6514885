import type { Command } from 'commander';

export function watchCommands(_program: Command): void {}
