import { closeSync, existsSync, fsyncSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { CrewfoldError, codeOf } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';

const FILE = 'vault.json';

export const Entry = z.object({
  /** Of this value under this name, on every device that has it. */
  id: z.string().regex(/^[0-9a-f]{12}$/),
  name: z.string(),
  formerNames: z.array(z.string()),
  value: z.string(),
  kind: z.string(),
  created: z.iso.datetime(),
  /** The device that sent it. */
  from: z.string().optional(),
  /** The host has not acknowledged it. Says what to do there if the name is taken. */
  owed: z.enum(['add', 'replace']).optional(),
});
export type Entry = z.infer<typeof Entry>;

const VaultData = z.object({
  format: z.literal(1),
  entries: z.array(Entry),
  /** Ids of what was removed or replaced, which a late resend must not bring back. */
  gone: z.array(z.string()),
});
export type VaultData = z.infer<typeof VaultData>;

export function readVault(folder: string): VaultData {
  const file = join(folder, FILE);
  try {
    if (!existsSync(file)) return { format: 1, entries: [], gone: [] };
    return VaultData.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    if (codeOf(error)) throw diskError('read', file, error);
    // Not the parser's message, which quotes the file.
    const message = `${file} is damaged, or from a newer Crewfold. Repair it, or move it away to start an empty vault.`;
    throw new CrewfoldError('failed', 'state-error', message);
  }
}

export function writeVault(folder: string, data: VaultData): void {
  const file = join(folder, FILE);
  try {
    writeFileAtomic.sync(file, `${JSON.stringify(data, null, 2)}\n`, { mode: 0o600 });
    // The new name has to be on disk too. Windows cannot flush a folder, and need not.
    if (process.platform === 'win32') return;
    const handle = openSync(folder, 'r');
    try {
      fsyncSync(handle);
    } finally {
      closeSync(handle);
    }
  } catch (error) {
    throw diskError('write', file, error);
  }
}
