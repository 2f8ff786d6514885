import type { Approvals, Need } from './approvals.ts';
import type { Watching } from './workbench.ts';

/** Asks for a yes, and says meanwhile that the work stands still. `wish` follows the words "a yes to". */
export async function askUser(
  approvals: Approvals,
  need: Need,
  { signal, emit }: Watching,
  { wish, once = false }: { wish: string; once?: boolean },
): Promise<boolean> {
  const answer = approvals.ask(need, signal, { once });
  const open = approvals
    .list()
    .findLast((it) => it.state === 'waiting' && it.what === need.what && it.terms === need.terms);
  if (!open) return answer;
  const how = `Answer on that machine with \`crewfold approve ${open.id}\`, or add --no.`;
  emit({ type: 'waiting', message: `Waiting for your yes to ${wish}. ${how}` });
  const isAllowed = await answer;
  emit({ type: 'resumed' });
  return isAllowed;
}
