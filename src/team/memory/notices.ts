import type { Work } from '../bots/operation.ts';
import { leaveNote } from '../inbox/leave-note.ts';
import type { Fact } from './fact.ts';
import { asArgument } from './remembered-line.ts';
import type { Writer } from './writer.ts';

const ASKING = 'fact';

/** Every agent can read the inbox, so a note names no private fact and quotes none. */
function tell(
  { draft }: Work,
  writer: Writer,
  fact: Fact,
  kind: string,
  title: string,
  advice: string,
): void {
  const isShared = fact.private === undefined;
  const fields = { kind, title, author: writer.author.name, outside: writer.outside || undefined };
  const what = isShared ? fact.text.replace(/^/gm, '> ') : 'The fact is private.';
  leaveNote(draft, { ...fields, file: isShared ? fact.path : undefined }, `${what}\n\n${advice}`);
}

export function askForYes(work: Work, writer: Writer, fact: Fact): void {
  const id = asArgument(fact.id);
  const advice =
    fact.private === undefined
      ? `Answer with \`crewfold memory yes ${id}\` or \`crewfold memory no ${id}\`.`
      : 'See `crewfold memory list --waiting`.';
  tell(work, writer, fact, ASKING, 'A fact waits for your yes', advice);
}

export function stopAsking({ team, draft }: Work, fact: Fact): void {
  if (fact.confirmed !== false) return;
  for (const { path } of team.views.collection('inbox').list({ where: { kind: ASKING, file: fact.path } }))
    draft.remove(path);
}

/** Nobody may be watching the turn in which a web page has a trusted fact taken away. */
export function warnIfOutside(work: Work, writer: Writer, fact: Fact, verb: string): void {
  if (!writer.outside || fact.outside) return;
  const { name, turn } = writer.author;
  const history = turn ? `crewfold show ${turn}` : 'crewfold history memory';
  const advice = `\`${history}\` shows the change, and \`crewfold undo\` with its commit reverses it.`;
  tell(work, writer, fact, 'memory', `${name} ${verb} a fact after reading outside content`, advice);
}
