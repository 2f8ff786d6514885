import { type Finding, Unreadable, warn } from './findings.ts';

const MESSAGE = 'git left a conflict here; keep one side and remove the <<<<<<<, ======= and >>>>>>> lines';

/** Before `end` lie the fields, and there is no telling which side of a conflict holds. */
export function refuseConflictMarkers(text: string, end: number): void {
  const offset = text.slice(0, end).search(/^(?:<{7}|>{7})(?: |$)/m);
  if (offset !== -1) throw new Unreadable(offset, 'conflict-markers', MESSAGE);
}

/** A body may well quote a conflict, so it still loads; in a code block it is not even mentioned. */
export function noteConflictMarkers(text: string, bodyStart: number, warnings: Finding[]): void {
  const offset = text.indexOf('\n<<<<<<< ', bodyStart - 1) + 1;
  if (offset === 0 || !text.includes('\n>>>>>>> ', offset)) return;
  const fences = text.slice(bodyStart, offset).match(/^(?:```|~~~)/gm)?.length ?? 0;
  if (fences % 2 === 0) warn(warnings, offset, 'conflict-markers', MESSAGE);
}
