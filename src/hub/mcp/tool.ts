import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Writer } from '../../team/memory/writer.ts';
import type { Action } from '../actions/action.ts';
import type { Hub } from '../hub.ts';
import { writerOf } from './client.ts';

const MOST_CHARACTERS = 30_000;

const Answer = z.object({
  text: z.string().describe('For a model.'),
  outside: z.boolean().optional().describe('It holds outside content.'),
});
export type Answer = z.infer<typeof Answer>;

/** What the door adds to a write. A model can never set the name. */
const Origin = z.object({
  client: z.string().optional().describe("The client's name."),
  outside: z.boolean().optional().describe('The client has read outside content.'),
});

interface Tool<Input extends z.ZodObject>
  extends Pick<Action, 'summary' | 'conceals' | 'onHost' | 'mirrored'> {
  name: string;
  title: string;
  input: Input;
}

/** An action whose answer is bounded text for a model. Neither that nor an error of its holds a secret. */
function actionOf<Input extends z.ZodObject>(
  { name, title, ...action }: Tool<Input>,
  run: (hub: Hub, input: z.output<Input>) => Promise<Answer>,
) {
  const safely = async (hub: Hub, input: object): Promise<Answer> => {
    const { text, outside } = await run(hub, input as z.output<Input>).catch(async (error) => {
      if (!(error instanceof CrewfoldError)) throw error;
      throw new CrewfoldError(error.kind, error.code, await hub.secrets.conceal(error.message));
    });
    const safe = await hub.secrets.conceal(text);
    const more = safe.length > MOST_CHARACTERS ? '\n[The rest is left out. Ask for less.]' : '';
    return { text: safe.slice(0, MOST_CHARACTERS).toWellFormed() + more, outside };
  };
  const tool = { name, title, input: action.input as z.ZodObject, destroys: false };
  return { ...action, route: `mcp/${name}`, output: Answer, run: safely, tool };
}

export const readingTool = <Input extends z.ZodObject>(
  tool: Tool<Input>,
  run: (hub: Hub, input: z.output<Input>) => Promise<Answer>,
) => ({ ...actionOf(tool, run), method: 'GET' as const });

/** Each call is a turn of its own, committed before it is answered. The host does it, since sync carries no author. */
export function writingTool<Input extends z.ZodObject>(
  { destroys, worksOffline, ...tool }: Tool<Input> & { destroys: boolean; worksOffline: boolean },
  write: (hub: Hub, writer: Writer, input: z.output<Input>) => Promise<string>,
) {
  const action = actionOf(tool, async (hub, given) => {
    const { client, outside, ...input } = given;
    if (hub.role === 'copy') hub.requireHost();
    const writer = writerOf(hub.team, Origin.parse({ client, outside }));
    const text = await write(hub, writer, input as z.output<Input>);
    // A commit that fails is tried again, and must not make a finished change look as if it had failed.
    await hub.history.commitPending(writer.author.turn).catch(() => {});
    return { text };
  });
  return {
    ...action,
    method: 'POST' as const,
    input: tool.input.extend(Origin.shape),
    onHost: true,
    ...(worksOffline && { whileAway: action.run }),
    tool: { ...action.tool, destroys },
  };
}
