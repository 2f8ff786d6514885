import type { ApiKind } from './settings.ts';

/** A service that needs no setup beyond a key in its usual variable. */
export interface Vendor {
  name: string;
  kind: ApiKind;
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
