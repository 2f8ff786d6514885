import type { Command } from 'commander';
import { embeddingCommands } from '../memory/embeddings.ts';
import { factCommands } from '../memory/facts.ts';
import { mcpCommands } from '../memory/mcp.ts';
import { recallCommands } from '../memory/recall.ts';
import { tidyCommands } from '../memory/tidy.ts';
import { transferCommands } from '../memory/transfer.ts';

export function memoryCommands(program: Command): void {
  const memory = program
    .command('memory')
    .description('read, change, tidy, export and import what the team remembers');
  for (const addTo of [
    factCommands,
    recallCommands,
    tidyCommands,
    transferCommands,
    embeddingCommands,
    mcpCommands,
  ])
    addTo(program, memory);
}
