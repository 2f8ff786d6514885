import type { Command } from 'commander';

export function teamCommands(_program: Command): void {}
