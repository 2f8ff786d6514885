import type { BrainMessage, Wish } from './brain.ts';
import type { BrainKind, BrainSettings } from './settings.ts';
import { VENDORS } from './vendors.ts';

/** What a brain is asked for. What is missing is left to it. */
export interface Choice {
  model?: string | undefined;
  effort?: string | undefined;
}

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const rank = (effort: string) => EFFORTS.indexOf(effort === 'off' ? 'none' : effort);
const between = (least: string, most: string) => EFFORTS.slice(rank(least), rank(most) + 1);

/** The other kinds name their levels once they run. */
const LEVELS: Partial<Record<BrainKind, string[]>> = {
  anthropic: between('low', 'max'),
  'claude-code': between('low', 'max'),
  openai: between('none', 'xhigh'),
  'openai-compatible': between('low', 'high'),
};

const DEPTHS = {
  fast: { claude: 'haiku', effort: 'low' },
  balanced: { claude: 'sonnet', effort: 'medium' },
  deep: { claude: 'opus', effort: 'high' },
};

const CLAUDE_ALIASES = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-5'],
  ['opus', 'claude-opus-5-5'],
]);

export function choiceOf({ kind, model: own }: BrainSettings, wish: Wish): Choice {
  const depth = wish.depth && DEPTHS[wish.depth];
  const exact = wish.exactModel?.trim();
  const model =
    (exact && (kind === 'anthropic' ? (CLAUDE_ALIASES.get(exact) ?? exact) : exact)) ||
    (own ??
      suitableModel(kind, wish.model) ??
      suitableModel(kind, depth?.claude) ??
      VENDORS.find((vendor) => vendor.kind === kind)?.model);
  const levels = LEVELS[kind] ?? EFFORTS;
  return { model, effort: nearestEffort(wish.effort, levels) ?? nearestEffort(depth?.effort, levels) };
}

/** Of two as near, the higher. A word that is no level of effort has no nearest. */
export function nearestEffort(wanted: string | undefined, levels: string[]): string | undefined {
  const aim = rank(wanted?.trim().toLowerCase() ?? '');
  if (aim === -1) return undefined;
  const distance = (level: string) => Math.abs(rank(level) - aim - 0.1);
  return levels.filter((level) => rank(level) !== -1).sort((a, b) => distance(a) - distance(b))[0];
}

/** The id for an agent's `model`, unless it is `inherit`, another vendor's or otherwise of no use here. */
function suitableModel(kind: BrainKind, wish: string | undefined): string | undefined {
  const typed = wish?.trim() ?? '';
  const id = typed.toLowerCase().replace(/^(anthropic|openai)\//, '');
  if (kind === 'anthropic' || kind === 'claude-code') {
    if (/^claude-[\w.-]+$/.test(id)) return id;
    return kind === 'claude-code' && CLAUDE_ALIASES.has(id) ? id : CLAUDE_ALIASES.get(id);
  }
  if (kind === 'openai' || kind === 'codex') return /^(gpt-|o\d)[\w.-]*$/.test(id) ? id : undefined;
  return kind !== 'openai-compatible' && /^[\w.-]+\/\S+$/.test(typed) ? typed : undefined;
}

export const IMAGE_LEFT_OUT = '[An image was attached here, but this brain cannot be shown images.]';

export const withoutImages = ({ role, text, images = [] }: BrainMessage): BrainMessage => ({
  role,
  text: [text, ...images.map(() => IMAGE_LEFT_OUT)].join('\n'),
});
