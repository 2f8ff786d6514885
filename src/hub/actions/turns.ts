import { z } from 'zod';
import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { definitionOf, findAgent } from '../../team/agents/definitions.ts';
import { letterId, originalOf } from '../../team/conversations/ids.ts';
import {
  Envelope,
  type Letter,
  MAX_MESSAGE_CHARACTERS,
  newLetterId,
} from '../../team/conversations/letter.ts';
import { Remembered } from '../../team/memory/remembered.ts';
import type { Watcher } from '../../team/turns/audience.ts';
import type { Delivery } from '../../team/turns/delivery.ts';
import { previewOf } from '../../team/turns/preview.ts';
import { routeOf } from '../../team/turns/routing.ts';
import { Run } from '../../team/turns/runs.ts';
import { addressed, say as sayHere, send as sendHere } from '../../team/turns/say.ts';
import {
  retryOf,
  unanswered as unansweredHere,
  withdraw as withdrawHere,
} from '../../team/turns/shelving.ts';
import { whyAway } from '../../team/turns/stage.ts';
import { post } from '../history/host-calls.ts';
import type { Hub } from '../hub.ts';
import { stageOf } from '../turns.ts';
import { type Call, defineAction } from './action.ts';

const STOP_MS = 3000;

const Outgoing = z.strictObject({
  agent: z.string().describe('A bot, an agent or a conversation.'),
  text: z
    .string()
    .max(MAX_MESSAGE_CHARACTERS, 'a message can have at most 100,000 characters; put longer text in a file')
    .regex(/\S/, 'the message is empty'),
  id: z
    .string()
    .min(1)
    .refine((id) => letterId(id).length <= 180, 'the id is too long')
    .optional()
    .describe('An id of your own. A message with that id runs only once.'),
  attachments: z
    .array(z.string())
    .max(20)
    .optional()
    .describe('Paths in the folder, as `attach` gives them.'),
  fresh: z.boolean().optional().describe("Start a job, outside the bot's own dialog."),
});
type Outgoing = z.output<typeof Outgoing>;

const Answer = z.object({
  turn: z.string().nullable().describe('Null if the host is away, and the message is queued.'),
  reply: z.string(),
  brain: z.string().nullable(),
  conversation: z.string(),
  remembered: z.array(Remembered).optional().describe('What the turn changed in the memory, if anything.'),
  queued: z.string().optional().describe("The message's id in the outbox."),
});

/** Secrets leave the text on the device where it was typed. */
async function deliveryOf(hub: Hub, { agent, text, id, attachments, fresh }: Outgoing) {
  const letter = { id: id ? letterId(id) : newLetterId(), from: 'user', to: agent, attachments, text };
  const delivery = await addressed(hub.team, letter, { fresh, isFresh: id === undefined });
  return { ...delivery, letter: { ...delivery.letter, text: await hub.secrets.conceal(text) } };
}

async function answerTo(turns: Hub['turns'], delivery: Delivery, { signal, emit, caller }: Call) {
  const remembered: Remembered[] = [];
  const watcher: Watcher = {
    signal,
    isRemote: caller.kind === 'replica',
    emit(event) {
      if (event.type === 'remembered') remembered.push(Remembered.parse(event));
      emit?.(event);
    },
  };
  const result = await sayHere(turns.stage, turns.dispatcher, delivery, watcher);
  return remembered.length > 0 ? { ...result, remembered } : result;
}

/** The host finishes a turn whose caller's link has dropped, so a caller that means to stop it must say so. */
function stopsOnHost({ device }: Hub, { signal }: Call, id: string): void {
  const host = device.data.link;
  if (host)
    signal.addEventListener('abort', () =>
      post(host, stop.route, { agent: id }, [], STOP_MS).catch(() => {}),
    );
}

const say = defineAction({
  method: 'POST',
  route: 'say',
  summary:
    'Send a message and wait for the answer. Its `waiting`, `turn`, `text`, `tool`, `remembered` and `warning` events can be streamed.',
  onHost: true,
  startsTurns: true,
  input: Outgoing,
  output: Answer,
  async forHost(hub, { id = newLetterId(), ...input }, call) {
    stopsOnHost(hub, call, letterId(id));
    return { ...input, id, text: await hub.secrets.conceal(input.text) };
  },
  async run(hub, input, call) {
    return answerTo(hub.turns, await deliveryOf(hub, input), call);
  },
  async whileAway(hub, input) {
    const delivery = await deliveryOf(hub, input);
    await sendHere(hub, delivery);
    return {
      turn: null,
      reply: '',
      brain: null,
      conversation: delivery.conversation.id,
      queued: delivery.letter.id,
    };
  },
});

const send = defineAction({
  method: 'POST',
  route: 'send',
  summary: 'Put a message in the outbox, and do not wait. The host answers it once, when it can.',
  input: Outgoing,
  output: z.object({ id: z.string(), conversation: z.string() }),
  async run(hub, input, { signal }) {
    if (hub.role === 'copy') hub.requireHost();
    const delivery = await deliveryOf(hub, input);
    await sendHere(hub, delivery);
    await hub.link?.sync(signal).catch(() => {});
    return { id: delivery.letter.id, conversation: delivery.conversation.id };
  },
});

const outbox = defineAction({
  method: 'GET',
  route: 'outbox',
  summary: 'List the messages that are undelivered.',
  input: z.object({}),
  output: z.array(Envelope.extend({ id: z.string(), text: z.string(), problem: z.string().optional() })),
  run: (hub) =>
    hub.team.views
      .collection('outbox')
      .list()
      .map((letter: Letter) => {
        const route = routeOf(hub.team, letter);
        const away = route.kind === 'turn' && hub.role === 'host' ? whyAway(hub, route.agent) : undefined;
        return { ...letter, problem: 'why' in route ? route.why : away };
      }),
});

const Withdrawal = z.strictObject({ id: z.string() });

async function takeBack(hub: Hub, input: z.output<typeof Withdrawal>) {
  const { id, text } = await withdrawHere(
    hub,
    hub.team.views.collection('outbox').get(input.id)?.id ?? letterId(input.id),
  );
  return { id, text };
}

const withdraw = defineAction({
  method: 'POST',
  route: 'withdraw',
  summary: 'Take back an undelivered message.',
  onHost: true,
  input: Withdrawal,
  output: z.object({
    id: z.string(),
    text: z.string(),
    unsure: z
      .boolean()
      .optional()
      .describe('The host is away. If it had the message already, it may have answered.'),
  }),
  run: takeBack,
  whileAway: async (hub, input) => ({ ...(await takeBack(hub, input)), unsure: true }),
});

const stop = defineAction({
  method: 'POST',
  route: 'stop',
  summary: 'Stop the turns of an agent or a conversation, or all of them. What they did so far is kept.',
  onHost: true,
  input: z.strictObject({ agent: z.string().optional() }),
  output: z.object({ stopped: z.array(z.string()) }),
  run(hub, { agent }) {
    hub.requireHost();
    const names = agent === undefined ? undefined : [agent, findAgent(hub.team, agent)?.id];
    const turns = hub.working.filter(
      (it) =>
        !names ||
        [it.agent, it.conversation.id, it.id, ...it.keys.map(originalOf)].some((name) =>
          names.includes(name),
        ),
    );
    for (const turn of turns) turn.stop();
    return { stopped: turns.map(({ id }) => id) };
  },
});

const unanswered = defineAction({
  method: 'GET',
  route: 'unanswered',
  summary: 'List the messages whose turn failed, was interrupted or never ran.',
  input: z.object({}),
  output: z.array(Run),
  run: (hub) => unansweredHere(hub, hub.role === 'host' ? hub.working.map(({ id }) => id) : undefined),
});

const retry = defineAction({
  method: 'POST',
  route: 'retry',
  summary: 'Have an unanswered message taken up, and wait for the answer as `say` does.',
  onHost: true,
  startsTurns: true,
  input: z.strictObject({ ref: z.string().describe("The message's key, or its turn.") }),
  output: Answer,
  async run(hub, { ref }, call) {
    const { turns } = hub;
    const letter = await retryOf(
      hub,
      ref,
      hub.working.map(({ id }) => id),
    );
    return answerTo(turns, await addressed(hub.team, letter), call).catch((error) => {
      if (codeOf(error) !== 'already-claimed') throw error;
      throw new CrewfoldError(
        'conflict',
        'no-retry',
        `${ref} has been retried already. See \`crewfold unanswered\`.`,
      );
    });
  },
});

const prompt = defineAction({
  method: 'GET',
  route: 'prompt',
  summary: 'Show what the next turn would send to its brain. No model is called.',
  onHost: true,
  mirrored: true,
  input: z.object({
    agent: z.string(),
    in: z.string().optional().describe('A conversation other than its own dialog.'),
    message: z
      .string()
      .max(MAX_MESSAGE_CHARACTERS)
      .optional()
      .describe('The next message, which facts are recalled for.'),
  }),
  conceals: ['message'],
  output: z.object({
    brain: z.string().optional(),
    model: z.string().optional(),
    effort: z.string().optional(),
    instructions: z.string(),
    messages: z.array(z.object({ role: z.enum(['user', 'assistant']), text: z.string() })),
    tools: z.array(z.string()),
    warnings: z.array(z.string()),
  }),
  run: async (hub, input) =>
    previewOf(
      hub.startedTurns?.stage ?? stageOf(hub),
      await definitionOf(hub.team, input.agent),
      input.in,
      input.message,
    ),
});

export const turnActions = { say, send, outbox, withdraw, stop, unanswered, retry, prompt };
