import type { Command } from 'commander';

export function taskCommands(_program: Command): void {}
