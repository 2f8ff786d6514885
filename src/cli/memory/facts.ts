import type { Command } from 'commander';

export function factCommands(_program: Command, _memory: Command): void {}
