import type { BrainKind } from './settings.ts';

/** A service that needs no setup beyond a key in its usual variable. */
export interface Vendor {
  name: string;
  kind: BrainKind;
  keyEnv: string;
  urlEnv: string;
  url: string;
  model: string;
}

export const VENDORS: readonly Vendor[] = [
  {
    name: 'anthropic',
    kind: 'anthropic',
    keyEnv: 'ANTHROPIC_API_KEY',
    urlEnv: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    model: 'claude-sonnet-5-5',
  },
  {
    name: 'openai',
    kind: 'openai',
    keyEnv: 'OPENAI_API_KEY',
    urlEnv: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com',
    model: 'gpt-6.1-sol',
  },
  {
    name: 'deepseek',
    kind: 'openai-compatible',
    keyEnv: 'DEEPSEEK_API_KEY',
    urlEnv: 'DEEPSEEK_BASE_URL',
    url: 'https://api.deepseek.com',
    model: 'deepseek-v4-flash',
  },
];

const CLAUDE_ALIASES = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-5'],
  ['opus', 'claude-opus-5-5'],
]);

/** The id for an agent's `model`, unless it is `inherit`, another vendor's or otherwise of no use here. */
export function suitableModel(kind: BrainKind, wish: string | undefined): string | undefined {
  const id = wish?.trim().toLowerCase().replace(`${kind}/`, '') ?? '';
  if (kind === 'anthropic') return /^claude-[\w.-]+$/.test(id) ? id : CLAUDE_ALIASES.get(id);
  if (kind === 'openai') return /^(gpt-|o\d)[\w.-]*$/.test(id) ? id : undefined;
  return undefined;
}
