import type { Command } from 'commander';

export function machineCommands(_program: Command): void {}
