import { CrewfoldError } from '../../engine/errors.ts';
import { findAgent } from '../../team/agents/definitions.ts';
import type { Reader } from '../../team/memory/privacy/reader.ts';
import type { Writer } from '../../team/memory/writer.ts';
import { shortId, slugOf } from '../../team/names.ts';
import type { Team } from '../../team/team.ts';

/** No agent, so it sees only what is shared. */
export const CLIENT: Reader = { agent: undefined };

/** A client chooses its own name, so the prefix keeps it apart from the user and from agents, future ones too. */
export function writerOf(
  team: Team,
  { client = '', outside }: { client?: string; outside?: boolean },
): Writer {
  const name = `mcp:${slugOf(client) || 'client'}`;
  if (!findAgent(team, name)) return { author: { name, turn: `t-${shortId()}` }, reader: CLIENT, outside };
  const message = `An agent is called ${name}. Give this client another name, with \`crewfold mcp --as <name>\`.`;
  throw new CrewfoldError('conflict', 'name-taken', message);
}
