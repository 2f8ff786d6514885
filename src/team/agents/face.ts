import { z } from 'zod';
import type { Agent } from './agent.ts';

export const COLORS = [
  'red',
  'orange',
  'yellow',
  'green',
  'teal',
  'cyan',
  'blue',
  'purple',
  'pink',
  'brown',
  'gray',
];
export const SHAPES = [
  'circle',
  'square',
  'triangle',
  'diamond',
  'hexagon',
  'star',
  'heart',
  'flower',
  'cloud',
  'drop',
];

export const Face = z.object({
  color: z.string(),
  shape: z.string(),
  initial: z.string().describe('Shown where there is no emoji and no image.'),
  emoji: z.string().optional(),
  image: z.string().optional().describe('A path in the folder.'),
});

let segmenter: Intl.Segmenter | undefined;

function firstSign(text: string): string {
  if (/^[ -~]{2}/.test(text)) return text.charAt(0);
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text).containing(0)?.segment ?? '';
}

export const isEmoji = (text: string): boolean =>
  /\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(text) && firstSign(text) === text;

/** The fields of an avatar, which a file may also give as one emoji or one path. */
export function avatarOf({
  avatar = {},
}: Pick<Agent, 'avatar'>): Exclude<Agent['avatar'], string | undefined> {
  if (typeof avatar !== 'string') return avatar;
  return /[./]/.test(avatar) ? { image: avatar } : { emoji: avatar };
}

/** What the definition leaves open follows from the name, and so is the same on every device. */
export function faceOf(agent: Agent): z.infer<typeof Face> {
  const name = agent.name?.trim() || agent.id;
  const sum = [...name].reduce((total, sign) => (total * 31 + (sign.codePointAt(0) ?? 0)) % 65_521, 0);
  const { color = agent.color, shape = 'circle', emoji, image } = avatarOf(agent);
  return {
    color: color ?? (COLORS[sum % COLORS.length] as string),
    shape,
    initial: firstSign(name).toUpperCase(),
    emoji,
    image,
  };
}
