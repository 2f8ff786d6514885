import type { z } from 'zod';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { policyOf } from '../agents/policy.ts';
import { add } from '../bots/add.ts';
import { type Clearance, type Operation, requireTeam, type Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { mainBot, standingOf } from '../bots/roster.ts';
import { isSetUpChat } from '../bots/set-up-chat.ts';
import { shortId } from '../names.ts';
import type { TurnContext } from '../turns/tool.ts';
import { allCards, basisOf, stateOf } from './card.ts';
import { Rehearsal } from './rehearsal.ts';

type Input = Record<string, unknown>;

const MOST_OPEN = 20;

/** Throws unless the agent, as it stands now, may ask for this. */
export async function clearanceOf(
  { team, draft }: Work,
  id: string,
  operation: Operation,
  input: Input,
): Promise<Clearance> {
  const refuse = (message: string) => new CrewfoldError('failed', 'forbidden', message);
  const asker = await definitionOf(team, id, draft);
  if (asker.id !== id || standingOf(team, id) === 'archived' || policyOf(asker) === 'read-only')
    throw refuse(`${id} may not change anything now.`);
  if (input.picture !== undefined) throw refuse('Only the user can take a picture from outside the folder.');
  const clearance = operation.clearance(team, asker, input);
  if (clearance !== 'self' && mainBot(team) !== id)
    throw refuse(`Only the main bot can ask for that, and ${id} is not it.`);
  return clearance;
}

/** Why the user has to agree, if they do. */
function reasonToAsk(
  turn: TurnContext,
  operation: Operation,
  clearance: Clearance,
  subject: unknown,
): string | undefined {
  const { team, agent, cause } = turn;
  const guarded = [agent.id, subject].find((id) => {
    const it = typeof id === 'string' && findAgent(team, id);
    return it && policyOf(it) !== 'standard';
  });
  if (turn.hasReadOutside()) return 'it had read outside content, which may have put it up to this';
  if (cause.from !== 'user' && !operation.isRoutine) return 'you did not start that turn';
  if (guarded) return `the policy of ${guarded} says so`;
  return clearance === 'card' ? 'such a change always does' : undefined;
}

/** An agent's way to an operation: it is done as part of the turn, or becomes a card. Returns what the agent is told. */
export function request<Schema extends z.ZodObject>(
  turn: TurnContext,
  operation: Operation<Schema>,
  given: z.input<Schema>,
): Promise<string> {
  const { team, agent, author, conversation } = turn;
  return team.queue.change({ author }, async (draft) => {
    await requireTeam({ team, draft });
    const input: Input = parsed(operation.input, given);
    if (typeof input.id === 'string') input.id = (await definitionOf(team, input.id, draft)).id;
    const wanted: Operation = operation;
    const reason = reasonToAsk(
      turn,
      wanted,
      await clearanceOf({ team, draft }, agent.id, wanted, input),
      input.id,
    );
    const rehearsal = new Rehearsal(draft);
    const id = await wanted.apply({ team, draft: rehearsal, conversation: conversation.id }, input);
    const changes = await rehearsal.describe();
    if (changes === '') return 'It is like that already.';
    if (reason) {
      const body = [
        `${agent.id} asks for this change. It needs your yes because ${reason}.`,
        fenced(changes),
      ];
      const asked = wanted.name === add.name ? { ...input, handle: id } : input;
      return leaveCard({ team, draft }, turn, wanted, asked, body);
    }
    rehearsal.keep();
    return `Done: ${wanted.title(input)}. It holds from the next turn.`;
  });
}

function fenced(diff: string): string {
  const fence = '`'.repeat(
    (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${fence}diff\n${diff}\n${fence}`;
}

/** Returns what the agent is told. */
export async function leaveCard(
  work: Work,
  turn: TurnContext,
  operation: Operation,
  input: Input,
  paragraphs: string[],
): Promise<string> {
  const { team, draft } = work;
  const [author, conversation, title] = [turn.agent.id, turn.conversation.id, operation.title(input)];
  const isOneOfAKind = operation.name === add.name && isSetUpChat(team, conversation);
  const open = allCards(team).filter((card) => card.author === author && stateOf(card) === 'open');
  const outdated = open.filter(
    (card) =>
      card.conversation === conversation &&
      card.operation === operation.name &&
      (isOneOfAKind ||
        (card.title === title &&
          (!input.amend || JSON.stringify(card.input?.amend) === JSON.stringify(input.amend)))),
  );
  if (open.length - outdated.length >= MOST_OPEN)
    throw new CrewfoldError(
      'failed',
      'too-many-cards',
      `${MOST_OPEN} cards of yours wait for the user already.`,
    );
  for (const { path } of outdated) await patch(work, path, { outcome: 'replaced' });

  const [{ date, instant }, short] = [turn.now(), shortId(8)];
  const body = [
    ...paragraphs,
    `Write yes or no after \`answer:\` in this file, or run \`crewfold card yes ${short}\` or \`crewfold card no ${short}\`.\n`,
  ].join('\n\n');
  const fields = {
    kind: 'card',
    title,
    author,
    created: instant,
    conversation,
    operation: operation.name,
    input,
    basis: basisOf(team, operation, input),
  };
  draft.write(
    `inbox/${date}-card-${short}.md`,
    composeMarkdown(fields, body).replace('---\n', '---\nanswer:\n'),
  );
  return (
    `Nothing has changed yet: this needs the user's yes, which you cannot give for them. Tell them what you propose, and to ` +
    `answer with \`crewfold card yes ${short}\` or \`crewfold card no ${short}\`. You will be told the outcome.`
  );
}
