import type { Clash } from '../../device/vault.ts';
import { type ChangeQueue, USER } from '../../engine/changes/change.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';

/** Leaves an inbox note for each value from a replica that had to take another name. */
export async function noteClashes(queue: ChangeQueue, clashes: Clash[]): Promise<void> {
  if (clashes.length === 0) return;
  const created = new Date().toISOString();
  await queue.change({ author: USER, summary: 'Note that the vault has two values for a name' }, (draft) => {
    for (const { id, name, keptAs } of clashes) {
      const fields = { kind: 'vault', title: `The host's vault has two values for ${name}`, created };
      const body =
        `A replica sent a value for \`${name}\`, and the host had another that the replica did not know of. ` +
        `The host's stays in use, and the replica's is kept there as \`${keptAs}\`.\n\n` +
        `To use the replica's, run \`crewfold vault get ${keptAs} | crewfold vault set ${name}\` on the host.\n`;
      draft.write(`inbox/${created.slice(0, 10)}-vault-${id}.md`, composeMarkdown(fields, body));
    }
  });
}
