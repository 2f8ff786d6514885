import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { AgentId } from '../../../team/bots/operation.ts';
import { groupFolder } from '../../../team/memory/groups.ts';
import { MemoryImported, Omitted } from '../../../team/memory/transfer/report.ts';
import { defineAction } from '../action.ts';

const Format = z.enum(['md', 'json', 'zip']);

const exportMemory = defineAction({
  method: 'GET',
  route: 'memory/export',
  summary: 'Export the memory, private facts too. Files that are held for a secret are left out.',
  input: z.strictObject({ format: Format.default('md') }),
  output: z.object({
    format: Format,
    files: z.number(),
    leftOut: z.array(Omitted),
    content: z.string().describe('The text, or a zip in base64.'),
  }),
  async run({ team }, { format }) {
    const { exportMemory } = await import('../../../team/memory/transfer/export.ts');
    const { bytes, ...rest } = await exportMemory(team, format);
    return { format, ...rest, content: Buffer.from(bytes).toString(format === 'zip' ? 'base64' : 'utf8') };
  },
});

const importMemory = defineAction({
  method: 'POST',
  route: 'memory/import',
  summary:
    'Import a MEMORY.md or CLAUDE.md, an Obsidian or Avibe bot folder, or an export. Nothing comes twice.',
  input: z
    .strictObject({
      path: z
        .string()
        .refine(isAbsolute, 'use an absolute path')
        .describe("A file or a folder, on the hub's machine."),
      dryRun: z.boolean().default(false),
      agent: AgentId.optional().describe('Make the facts private to this agent.'),
      shared: z
        .boolean()
        .default(false)
        .describe("Share a bot folder's facts, which are private by default."),
      group: z
        .string()
        .max(200)
        .transform((name) => groupFolder(name))
        .optional(),
    })
    .refine(({ agent, shared }) => !(agent && shared), 'give an agent or share them, not both'),
  output: MemoryImported,
  async run({ team, secrets }, { path, ...choices }) {
    const { importMemory } = await import('../../../team/memory/transfer/import.ts');
    return importMemory(team, path, { ...choices, secrets: secrets.values() });
  },
});

export const transferActions = { exportMemory, importMemory };
