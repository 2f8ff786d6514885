import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Desk } from './desk.ts';
import { patchStatus } from './files.ts';
import { ownerNamed } from './shelf.ts';
import { isUnderWay, type Status } from './task.ts';

/** Refuses one that is under way, or that is not this owner's. */
export async function endedTask(
  { team, shelf }: Desk,
  draft: Draft,
  ref: string,
  owner?: string,
): Promise<Status> {
  await draft.read(shelf.find(ref).path);
  const status = await shelf.status(ref);
  const { id, state } = status;
  if (owner !== undefined && ownerNamed(team, owner) !== status.owner) {
    const whose = status.owner === null ? 'has no owner' : `belongs to ${status.owner}`;
    throw new CrewfoldError(
      'conflict',
      'wrong-owner',
      `Task ${id} ${whose}, and the owner given is ${owner}.`,
    );
  }
  if (!isUnderWay(status)) return status;
  const message = `Task ${id} is still ${state}. Wait for it, or end it with \`crewfold task cancel ${id}\`.`;
  throw new CrewfoldError('conflict', 'still-running', message);
}

/** Returns the task's id. */
export async function acknowledge(
  desk: Desk,
  draft: Draft,
  ref: string,
  { owner, round }: { owner: string | undefined; round: number | undefined },
): Promise<string> {
  const status = await endedTask(desk, draft, ref, owner);
  if (round !== undefined && round !== status.round) {
    const message = `Task ${status.id} has the result of round ${status.round} by now. Read that first.`;
    throw new CrewfoldError('conflict', 'newer-result', message);
  }
  await patchStatus(desk.team, draft, status.id, { state: status.state, acknowledged: true });
  return status.id;
}
