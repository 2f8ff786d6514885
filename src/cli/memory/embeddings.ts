import type { Command } from 'commander';

export function embeddingCommands(_program: Command, _memory: Command): void {}
