import { z } from 'zod';

export const Omitted = z.object({ from: z.string().describe('A file, or `file:line`.'), reason: z.string() });
export type Omitted = z.infer<typeof Omitted>;

export const Kind = z.enum(['markdown', 'claude-memory', 'obsidian', 'avibe', 'export']);
export type Kind = z.infer<typeof Kind>;

const Placed = z.object({ from: z.string(), path: z.string() });

export const MemoryImported = z.object({
  kind: Kind,
  private: z.string().optional().describe('The one agent that may see them.'),
  added: z.array(Placed),
  same: z.array(Placed).describe('What is here already, and where.'),
  skipped: z.array(Omitted),
  commit: z.string().nullable().describe('For `undo`. Null if nothing changed, and on a replica.'),
});
export type Report = Pick<z.infer<typeof MemoryImported>, 'added' | 'same' | 'skipped'>;

export const HAS_SECRET = 'It seems to have a secret. Put that in the vault, and import the rest again.';

export interface Choices {
  /** Makes shared facts private to this agent. */
  agent?: string | undefined;
  group?: string | undefined;
  /** The vault's values. */
  secrets: ReadonlySet<string>;
}
