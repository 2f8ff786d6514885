import { z } from 'zod';
import { API_KINDS, BrainSettings, CLI_KINDS } from '../../../brains/settings.ts';
import { MOST_OFFERED } from '../../../device/offer.ts';
import type { SocketKind } from '../../dial.ts';

/** A message has room for a dialog with its ten images. */
export const MACHINE_SOCKET: SocketKind = { route: 'machines/link', protocol: 1, maxPayload: 64 * 2 ** 20 };

const short = z.string().max(256);
const path = z.string().max(4096);
const prose = z.string().max(2 ** 20);
const count = z.number().nonnegative();
/** It may become an argument of a CLI, where a leading dash would make it an option. */
const argument = short.regex(/^[^-\p{C}]\P{C}*$/u, 'it cannot start with a dash');
const nothing = z.object({});

export const Failure = z.object({
  kind: z.enum(['usage', 'not-found', 'conflict', 'unavailable', 'failed']),
  code: short,
  message: prose,
  details: z.object({ retryAfterSeconds: count.optional() }).optional().catch(undefined),
});

const Tools = z
  .array(
    z.object({
      name: z.string().regex(/^\w[\w-]{0,63}$/),
      description: prose,
      schema: z.record(z.string(), z.unknown()),
      onlyReads: z.boolean().optional(),
    }),
  )
  .max(128);
export type DescribedTools = z.infer<typeof Tools>;

const bytes = z.codec(z.string(), z.custom<Uint8Array>(), {
  decode: (text) => Buffer.from(text, 'base64'),
  encode: (value) => Buffer.from(value).toString('base64'),
});

const Messages = z.array(
  z.object({
    role: z.enum(['user', 'assistant']),
    text: z.string(),
    images: z.array(z.object({ mediaType: short, bytes })).optional(),
  }),
);

const BrainEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool'), name: z.string(), input: z.unknown().default(null) }),
  z.object({ type: z.literal('outside') }),
  z.object({
    type: z.literal('done'),
    model: short,
    effort: short.optional(),
    inputTokens: count.optional(),
    outputTokens: count.optional(),
  }),
]);

const WorkbenchEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('outside') }),
  z.object({ type: z.literal('waiting'), message: prose }),
  z.object({ type: z.literal('resumed') }),
]);

const Brain = z.object({
  name: BrainSettings.shape.name,
  kind: z.enum([...API_KINDS, ...CLI_KINDS]),
  model: prose.optional(),
});

/**
 * What is sent, and what is answered. Keys that are not named here are dropped on both sides, and no message changes
 * an offer. `think` and `work` each start a job, and are answered when nothing is left of it.
 */
export const MESSAGES = {
  // From the host.
  inspect: [z.object({ brain: short }), z.object({ model: short.optional(), problem: Failure.optional() })],
  think: [
    z.object({
      job: short,
      brain: short,
      instructions: z.string(),
      messages: Messages,
      tools: Tools,
      exactModel: argument.optional(),
      effort: argument.optional(),
      web: z.boolean().optional(),
      isTask: z.boolean().optional(),
      steers: z.boolean(),
    }),
    z.void(),
  ],
  work: [
    z.object({
      job: short,
      by: z
        .string()
        .regex(/^[a-z]+(\/[^/\\\p{C}]+)+$/u)
        .max(256),
      folder: path,
      write: z.boolean(),
      web: z.boolean(),
    }),
    z.void(),
  ],
  // From the host, within a job.
  nudge: [nothing, z.void()],
  stop: [nothing, z.void()],
  // From the machine.
  offer: [
    z.object({ brains: z.array(Brain).max(MOST_OFFERED), folders: z.array(path).max(MOST_OFFERED) }),
    z.void(),
  ],
  // From the machine, within a job.
  thought: [BrainEvent, z.void()],
  take: [nothing, Messages],
  opened: [z.object({ folder: path, briefing: prose, tools: Tools }), z.void()],
  happened: [WorkbenchEvent, z.void()],
  // Within a job, to the side that has the tools.
  call: [z.object({ name: short, input: z.unknown().default(null) }), z.string()],
} as const;

export type Method = keyof typeof MESSAGES;
export type Sent<M extends Method> = z.output<(typeof MESSAGES)[M][0]>;
export type Answer<M extends Method> = z.output<(typeof MESSAGES)[M][1]>;
