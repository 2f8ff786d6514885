import type { Command } from 'commander';

export function vaultCommands(_program: Command): void {}
