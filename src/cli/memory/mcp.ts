import type { Command } from 'commander';
import { Door } from '../door.ts';
import { stopOnSignal } from '../signals.ts';
import { tell } from '../terminal.ts';

export function mcpCommands(program: Command): void {
  program
    .command('mcp')
    .description("give an MCP client the team's memory, over standard input and output")
    .option('--as <name>', "the author of its changes (default: the client's own name)")
    .action(async ({ as }, command) => {
      const { serveMcp } = await import('../../server/mcp/serve.ts');
      const server = serveMcp({
        as,
        version: String(program.version()),
        // A door for each call, since the folder may be made, moved or replaced while the client is open.
        call: (request) => new Door(command).call(request),
        warn: tell,
      });
      stopOnSignal(() => void server.close());
      if (process.stdin.isTTY) tell('Waiting for an MCP client on standard input. Stop with Ctrl+C.');
    });
}
