import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Agent } from '../agents/agent.ts';
import type { Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { reportFailure } from '../colleagues/replies.ts';
import { jobNamed } from '../conversations/address.ts';
import { addToDialog } from '../conversations/dialog.ts';
import { isReport, originalOf } from '../conversations/ids.ts';
import type { Letter } from '../conversations/letter.ts';
import { leaveNote, notePath } from '../inbox/leave-note.ts';
import { MAIN_BOT } from '../setup/starter-files.ts';
import { momentOf } from '../team.ts';
import { type Books, deliver } from '../turns/delivery.ts';
import type { Run } from '../turns/runs.ts';

export const budgetOf = ({ id, budget }: Pick<Agent, 'id' | 'budget'>): number =>
  budget?.backgroundRunsPerDay ?? (id === MAIN_BOT ? 40 : 30);

/** The report of a task is owed whatever it costs, and a retry is the user's wish. */
const isFree = (key: string) => isReport(key) || originalOf(key) !== key;

export const isCharged = ({ key, background, turn }: Run): boolean =>
  Boolean(background && turn) && !isFree(key);

/**
 * In the change that would claim it: sets a message aside if the agent has had its background runs for the day.
 * It goes to a conversation of its own, so that the agent does not take it for unanswered work.
 */
export async function refuseIfSpent(books: Books, draft: Draft, agent: Agent, letter: Letter) {
  if (!letter.background || isFree(letter.id)) return undefined;
  const { team, runs } = books;
  const { date, time } = momentOf(team, new Date());
  const today = (await runs.since(date)).filter((run) => run.agent === agent.id && run.date === date);
  const budget = budgetOf(agent);
  if (today.filter(isCharged).length < budget) return undefined;

  const conversation = jobNamed(team, `${agent.id}-over-budget`, agent.id);
  const refusal = await deliver(
    books,
    draft,
    { letter, conversation },
    { state: 'stopped', agent: agent.id },
  );
  if (refusal instanceof CrewfoldError) return refusal;
  const title = `${agent.id} has used its ${budget} background runs for ${date}`;
  const text = `${title}, so that message was left out. Do nothing for it unless the user asks for that one.`;
  await addToDialog(team, draft, conversation.id, { role: 'note', text });
  const isNews = !today.some(
    ({ state, background }) => state === 'stopped' && background === letter.background,
  );
  const line = `- ${time}, ${letter.background}: \`crewfold retry ${letter.id}\`\n`;
  await addToNotice({ team, draft }, agent, { title, date, line, isNews });
  reportFailure(draft, letter, agent.id, `${title}.`);
  return new CrewfoldError('failed', 'over-budget', `${title}.`);
}

/** There is one notice a day. Once read or dismissed, it comes back only for a schedule or a watch that it has not named. */
async function addToNotice(
  work: Work,
  agent: Agent,
  { title, date, line, isNews }: { title: string; date: string; line: string; isNews: boolean },
): Promise<void> {
  const { draft } = work;
  const [notice, key] = [{ kind: 'warning', title, author: agent.id, created: date }, `budget:${agent.id}`];
  const path = notePath(notice, key);
  if (!(await draft.read(path))) {
    if (!isNews) return;
    const more = `\`crewfold set ${agent.path} budget.backgroundRunsPerDay=${budgetOf(agent) * 2 || 30}\` gives it more.`;
    leaveNote(
      draft,
      notice,
      `Its schedules, watches and channels rest until tomorrow. ${more} These did not run:`,
      key,
    );
  } else if (isNews) await patch(work, path, { read: undefined }).catch(() => {});
  await appendLines(draft, path, line);
}
