import type { Command } from 'commander';

export function tidyCommands(_program: Command, _memory: Command): void {}
