import { CrewfoldError } from '../engine/errors.ts';
import type { Brain } from './brain.ts';
import { connectionOf } from './connection.ts';
import { BrainFailure } from './failure.ts';
import { type BrainSettings, type Environment, urlProblem } from './settings.ts';
import { VENDORS } from './vendors.ts';

const HOW_TO_ADD = `Add one with one of these:
  crewfold brain add claude --kind anthropic --key-env ANTHROPIC_API_KEY
  crewfold brain add openai --kind openai --key-env OPENAI_API_KEY
  crewfold brain add ollama --kind openai-compatible --url http://localhost:11434 --model qwen3
A key is read from that variable in the process that runs the turn, which is the hub if one is running.`;

/** The configured brains, then those found through the usual key variables. Safe to print. */
export function availableBrains(configured: BrainSettings[], env: Environment): BrainSettings[] {
  const found = foundBrains(configured, env).filter(({ url }) => !(url && urlProblem(url)));
  return [...configured, ...found];
}

/** The first ready brain that matches an agent's ordered list. No server is contacted. */
export async function chooseBrain(
  wanted: string[] | undefined,
  configured: BrainSettings[],
  env: Environment,
): Promise<Brain> {
  const brains = [...configured, ...foundBrains(configured, env)];
  if (brains.length === 0) throw noBrain(`No brain is set up on this device. ${HOW_TO_ADD}`);

  const matching = (wanted ?? ['api:*']).flatMap((entry) => brains.filter((brain) => matches(entry, brain)));
  if (matching.length === 0) {
    const names = brains.map(({ name }) => `api:${name}`).join(', ');
    throw noBrain(
      `The agent's list of brains (${wanted?.join(', ') || 'empty'}) matches none on this device (${names}). ` +
        'Add api:* to `brains` in its file, or add the brain with `crewfold brain add`.',
    );
  }

  const reasons: string[] = [];
  for (const settings of new Set(matching)) {
    const connection = connectionOf(settings, env);
    if (connection instanceof BrainFailure) {
      reasons.push(connection.of(settings.name).message);
      continue;
    }
    // The SDK is slow to load, and most commands never think.
    const { createApiBrain } = await import('./api/api-brain.ts');
    return createApiBrain(settings, env);
  }
  throw noBrain(`${reasons.join('\n')}\nNo other brain is ready for this agent. ${HOW_TO_ADD}`);
}

function foundBrains(configured: BrainSettings[], env: Environment): BrainSettings[] {
  return VENDORS.filter(
    (vendor) => env[vendor.keyEnv]?.trim() && !configured.some(({ name }) => name === vendor.name),
  ).map(({ name, kind, keyEnv, urlEnv, ...defaults }) => {
    const url = env[urlEnv]?.trim();
    const required = kind === 'openai-compatible' && { url: defaults.url, model: defaults.model };
    return { name, kind, keyEnv, ...required, ...(url ? { url } : {}) };
  });
}

function matches(entry: string, brain: BrainSettings): boolean {
  return ['api:*', `api:${brain.name}`, brain.name].includes(entry.trim());
}

function noBrain(message: string): CrewfoldError {
  return new CrewfoldError('unavailable', 'no-brain', message);
}
