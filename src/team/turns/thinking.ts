import { z } from 'zod';
import { DEPTHS, type Wish } from '../../brains/brain.ts';

export const PURPOSES = ['dialog', 'tasks', 'channels', 'schedules'] as const;
export type Purpose = (typeof PURPOSES)[number];

export const Way = z.looseObject({
  brain: z.string().optional().describe('Tried before the others in `brains`.'),
  mode: z
    .enum(['auto', ...DEPTHS])
    .optional()
    .describe('How deeply to think. By default `auto`.'),
  model: z.string().optional().describe('An exact model for the first brain.'),
  effort: z.string().optional().describe('An exact effort, such as `low` or `high`.'),
});

export const Thinking = z
  .looseObject({
    dialog: Way.optional().describe('In its dialog, group chats and jobs.'),
    tasks: Way.optional().describe('In tasks.'),
    channels: Way.optional().describe('In channels.'),
    schedules: Way.optional().describe('In turns that a schedule or a watch starts.'),
  })
  .describe('How it thinks in each kind of work, over `brains`, `model` and `effort`.');

export const purposeOf = (cause: {
  background?: string | undefined;
  channel?: string | undefined;
}): Purpose => (cause.channel ? 'channels' : cause.background ? 'schedules' : 'dialog');

interface Thinker {
  brains?: string[] | undefined;
  model?: string | undefined;
  effort?: string | undefined;
  thinking?: z.output<typeof Thinking> | undefined;
}

const PLEASANTRY =
  /^(thanks?( you)?|thx|ty|hi|hello|bye|good ?(morning|night)|спасибо|привет|пока|谢谢|多谢|你好|再见)?[\s\p{P}\p{Extended_Pictographic}]*$/iu;
const ASKS_FOR_DEPTH = /think (hard|deeply|carefully)|ultrathink|подумай (хорошо|как следует)|仔细(想|思考)/i;

/** `*` stands for the default list. */
export function thinkingOf(
  agent: Thinker,
  purpose: Purpose,
  text: string,
): { wanted: string[] | undefined; wish: Wish } {
  const { brain, mode = 'auto', model, effort } = agent.thinking?.[purpose] ?? {};
  const listed = agent.brains?.length ? agent.brains : undefined;
  const wanted = brain ? [brain, ...(listed ?? ['*'])] : listed;
  if (mode !== 'auto') return { wanted, wish: { depth: mode, exactModel: model, effort } };
  const wish = { model: agent.model, exactModel: model, effort: effort ?? agent.effort };
  return { wanted, wish: { ...wish, depth: model || effort ? undefined : depthFor(text) } };
}

function depthFor(text: string): Wish['depth'] {
  if (text.length < 40 && text.trim() !== '' && PLEASANTRY.test(text.trim())) return 'fast';
  return ASKS_FOR_DEPTH.test(text) ? 'deep' : undefined;
}
