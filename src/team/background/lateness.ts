import { isFiring } from '../conversations/ids.ts';
import type { Letter } from '../conversations/letter.ts';
import { lateInWords } from '../schedules/words.ts';
import { type Team, timeZoneOf } from '../team.ts';

/** A turn that was in the way explains a shorter wait. */
const LATE_AFTER_MS = 5 * 60 * 1000;

/** A run that was queued in time is late too if it then waited, for a machine or for a hub that went down. */
export function withLateness(team: Team, letter: Letter, now = Date.now()): Letter {
  const due = Date.parse(letter.at ?? '');
  const isLate = isFiring(letter.id) && letter.background && now - due > LATE_AFTER_MS;
  return isLate && !letter.late
    ? { ...letter, late: lateInWords({ due, count: 1 }, timeZoneOf(team)) }
    : letter;
}
