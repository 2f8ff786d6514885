import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import type { Brains } from '../../brains/brains.ts';
import { findProgram } from '../../brains/cli/programs.ts';
import { BrainSettings, type Environment, isApiKind } from '../../brains/settings.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { allAgents } from '../../team/agents/definitions.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';
import { check } from './files.ts';

const Brain = z.object({
  ...BrainSettings.shape,
  ready: z.boolean().describe('Nothing is known against it. Only `doctor` checks the login of a CLI.'),
  problem: z.string().optional().describe('Why it is not ready.'),
  resting: z.string().optional().describe('Why it is tried last for now.'),
});

function described({
  settings,
  problem,
  resting,
}: ReturnType<Brains['list']>[number]): z.input<typeof Brain> {
  return { ...settings, ready: !problem, problem: problem?.of(settings.name).message, resting };
}

/** Then those that paired machines offer now. */
const withLent = ({ brains, machines }: Hub): ReturnType<Brains['list']> => [
  ...brains.list(),
  ...machines.roster
    .lent()
    .map((each) => ({ ...each, absent: false, problem: undefined, resting: undefined })),
];

const listBrains = defineAction({
  method: 'GET',
  route: 'brains',
  summary:
    "List this device's brains, in the order that they are tried, and then those that machines offer it.",
  input: z.object({}),
  output: z.array(Brain),
  run: (hub) =>
    withLent(hub)
      .filter(({ absent }) => !absent)
      .map(described),
});

const doctor = defineAction({
  method: 'GET',
  route: 'doctor',
  summary: 'Say what is installed, signed in and wrong on this device. No model is called.',
  input: z.object({}),
  output: z.object({
    ok: z.boolean().describe('A brain is ready, and no file has an error.'),
    node: z.string(),
    git: z.string().nullable().describe('Its version, if it is installed. Nothing needs it.'),
    files: z.object({ errors: z.int(), warnings: z.int() }),
    sandbox: z.string().describe("What holds a task's commands here, as a sentence."),
    away: z.array(z.string()).describe('On the host: why each agent that waits for a machine does.'),
    brains: z.array(
      Brain.extend({
        installed: z.boolean(),
        signedIn: z.boolean().nullable().describe('It has a login or a key, if that could be told.'),
        path: z.string().optional(),
        version: z.string().optional(),
      }),
    ),
  }),
  async run(hub, input, call) {
    const shown = withLent(hub).filter(({ absent, settings }) => !absent || !isApiKind(settings.kind));
    const brains = await Promise.all(
      shown.map(async (brain) => {
        const { settings } = brain;
        const {
          problem = brain.problem?.of(settings.name),
          model,
          ...found
        } = brain.problem ? {} : await (brain.lent?.inspect() ?? hub.brains.inspect(settings));
        const isSignedOut = problem?.code === 'brain-signed-out' || problem?.code === 'brain-no-key';
        return {
          ...described(brain),
          ...found,
          model: settings.model ?? model,
          installed: problem?.code !== 'brain-not-installed',
          signedIn: problem && !isSignedOut ? null : !isSignedOut,
          ready: !problem,
          problem: problem?.message,
        };
      }),
    );
    const faults = await check.run(hub, input, call);
    const errors = faults.filter(({ severity }) => severity === 'error').length;
    return {
      ok: errors === 0 && brains.some(({ ready }) => ready),
      node: process.versions.node,
      git: await gitVersion(hub.options.env),
      files: { errors, warnings: faults.length - errors },
      sandbox: await (await import('../../workbench/sandbox/choose.ts'))
        .describeSandbox(hub.options.env)
        .catch(messageOf),
      away:
        hub.role === 'host' ? allAgents(hub.team).flatMap((agent) => hub.machines.whyAway(agent) ?? []) : [],
      brains,
    };
  },
});

async function gitVersion(env: Environment): Promise<string | null> {
  const git = findProgram('git', env);
  const said = git && (await promisify(execFile)(git, ['--version'], { timeout: 10_000 }).catch(() => {}));
  return (said && /\d+(\.\d+)+/.exec(said.stdout)?.[0]) ?? null;
}

const addBrain = defineAction({
  method: 'POST',
  route: 'brains/add',
  summary: 'Add a brain to this device, or replace the one of that name.',
  input: BrainSettings,
  output: Brain,
  run(hub, brain) {
    const { brains } = hub.device.data;
    const at = brains.findIndex(({ name }) => name === brain.name);
    hub.device.update({ brains: at === -1 ? [...brains, brain] : brains.with(at, brain) });
    const added = hub.brains.list().find(({ settings }) => settings.name === brain.name);
    return added ? described(added) : { ...brain, ready: false };
  },
});

const removeBrain = defineAction({
  method: 'POST',
  route: 'brains/remove',
  summary: 'Remove a brain from this device.',
  input: z.strictObject({ name: z.string() }),
  output: z.object({ name: z.string() }),
  run({ device }, { name }) {
    const brains = device.data.brains.filter((brain) => brain.name !== name);
    if (brains.length === device.data.brains.length) {
      throw new CrewfoldError(
        'not-found',
        'no-brain',
        `No brain "${name}" was added here. See \`crewfold brain list\`.`,
      );
    }
    device.update({ brains });
    return { name };
  },
});

export const brainActions = { listBrains, addBrain, removeBrain, doctor };
