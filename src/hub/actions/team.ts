import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { findAgent } from '../../team/agents/definitions.ts';
import { faultsIn } from '../../team/agents/faults.ts';
import { type Operation, operate } from '../../team/bots/operation.ts';
import { OPERATIONS } from '../../team/bots/operations.ts';
import { openSetUpChat } from '../../team/bots/set-up-chat.ts';
import { Imported, importFolder } from '../../team/setup/import.ts';
import { TOOLS } from '../../team/turns/toolbox.ts';
import { type Action, defineAction } from './action.ts';
import { cardActions } from './cards.ts';

const Operated = z.object({
  id: z.string().describe('The agent or the skill.'),
  commit: z.string().nullable().describe('For `undo`. Null if nothing changed, and on a replica.'),
  warnings: z.array(z.string()).describe("Names in the agent's definition that stand for nothing."),
});
export type Operated = z.infer<typeof Operated>;

/** These name what exists already, and are not written. */
const REFERENCES = ['id', 'successor', 'agents', 'skill', 'picture', 'image'];

const doorTo = (operation: Operation): Action =>
  defineAction({
    method: 'POST',
    route: operation.name,
    summary: operation.summary,
    onHost: operation.onHost,
    input: operation.input,
    conceals: Object.keys(operation.input.shape).filter((key) => !REFERENCES.includes(key)),
    output: Operated,
    async run({ team }, input) {
      const result = await operate(team, operation, input);
      const agent = 'tools' in operation.input.shape ? findAgent(team, result.id) : undefined;
      return { ...result, warnings: agent ? faultsIn(team, agent, TOOLS) : [] };
    },
  });

const newBot = defineAction({
  method: 'POST',
  route: 'bots/new',
  summary: 'Open a chat in which the main bot sets up a new one with you.',
  input: z.strictObject({}),
  output: z.object({ conversation: z.string(), question: z.string() }),
  run: ({ team }) => openSetUpChat(team),
});

const importAgents = defineAction({
  method: 'POST',
  route: 'import',
  summary: "Copy a .claude folder's agents and skills, byte for byte. Nothing is replaced.",
  input: z.strictObject({
    folder: z
      .string()
      .refine(isAbsolute, 'use an absolute path')
      .describe("A .claude folder or its project, on the hub's machine."),
    dryRun: z.boolean().default(false),
  }),
  output: Imported,
  run: ({ team, secrets }, { folder, dryRun }) =>
    importFolder(team, folder, dryRun, (name) => secrets.get(name)),
});

export const teamActions = {
  ...Object.fromEntries(OPERATIONS.map((operation) => [operation.name, doorTo(operation)])),
  ...{ newBot, importAgents },
  ...cardActions,
};
