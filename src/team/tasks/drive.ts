import { CrewfoldError } from '../../engine/errors.ts';
import type { Desk } from './desk.ts';
import { announce, saveEnding } from './ending.ts';
import type { Gate } from './gate.ts';
import { isStillQueued } from './recovery.ts';
import { whyAsleep } from './requests.ts';
import type { Round } from './round.ts';
import { Work } from './work.ts';

/** Takes a round as far as this process can. `onEnded` is called as its ending is stored. */
export async function drive(desk: Desk, gate: Gate, round: Round, onEnded: () => void): Promise<void> {
  const { id, journal } = round;
  const asleep = whyAsleep(desk.team, round.ticket.order);
  if (asleep) round.stop('cancelled', asleep);
  // No machine can come online to a command.
  const away = !desk.isServing && gate.whyAway(round);
  if (away) round.stop('interrupted', away);
  const outcome = round.ticket.outcome ?? (await new Work(desk, gate, round).run());
  if (outcome.failure?.code === 'interrupted' && isStillQueued(round.ticket, desk.term)) {
    round.standStill(outcome.failure.message);
    await journal.commit();
    const message = `${outcome.failure.message} Task ${id} stays queued, and \`crewfold serve\` runs it.`;
    return round.settle(new CrewfoldError('unavailable', 'task-waits', message, { id }));
  }
  gate.leave(round);
  const saving = await saveEnding(desk, round, outcome, onEnded);
  gate.admit();
  if (saving === 'saved') round.ending = await desk.shelf.status(id);

  await journal.commit();
  round.settle(saving === 'deleted' && new CrewfoldError('not-found', 'no-task', `Task ${id} was deleted.`));
  if (saving === 'saved') await announce(desk, round, outcome);
}
