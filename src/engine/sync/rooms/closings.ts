/** Why a socket is closed. A stock client stays away after a code from 4400 to 4499, and otherwise comes back. */
export interface Closing {
  readonly code: number;
  readonly reason: string;
}

const closing = (code: number, reason: string): Closing => ({ code, reason });

export const CLOSINGS = {
  stopping: closing(1001, 'The hub is stopping. Connect again.'),
  resync: closing(4000, 'The room has to see your whole document. Connect again.'),
  flooding: closing(4001, 'Too many messages at once. Connect again.'),
  slow: closing(4002, 'Messages were not being read. Connect again.'),
  malformed: closing(4400, 'That was not a y-websocket message with plain text for getText("text").'),
  leftOut: closing(4403, 'This file is ignored, a link, unreadable or too large. See `crewfold check`.'),
  missing: closing(4404, 'There is no such file. Create it first. Anything unsaved is in inbox/.'),
  readOnly: closing(4405, 'This file is read-only. Make it writable. What you typed is in inbox/.'),
  withheld: closing(
    4406,
    'What you typed is saved, but must stay on this device. See `crewfold check`, then open a new Y.Doc.',
  ),
  otherPast: closing(
    4409,
    'The room cannot continue this document. Open a new Y.Doc. Anything unsaved is in inbox/.',
  ),
  notText: closing(4415, 'Only UTF-8 text of up to 8 MiB can be a room. Anything unsaved is in inbox/.'),
  badPath: (fault: string) => closing(4400, `This path cannot be used: ${fault}.`),
  renamed: (path: string) => closing(4410, `Renamed. Open this room instead: ${path}`),
};
