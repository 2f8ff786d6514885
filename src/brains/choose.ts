import { CrewfoldError } from '../engine/errors.ts';
import type { BrainsOptions } from './brains.ts';
import { CLIS, commandOf } from './cli/programs.ts';
import { connectionOf } from './connection.ts';
import { BrainFailure } from './failure.ts';
import { type LentBrain, same } from './lenders.ts';
import { type BrainSettings, CLI_KINDS, isApiKind, urlProblem } from './settings.ts';
import { VENDORS } from './vendors.ts';

type Sources = Omit<BrainsOptions, 'folder'>;

const HOW_TO_ADD = `Install and sign in to Claude Code, Codex, Pi, Kimi or OpenCode, or add an API with one of these:
  crewfold brain add claude --kind anthropic --key-env ANTHROPIC_API_KEY
  crewfold brain add openai --kind openai --key-env OPENAI_API_KEY
  crewfold brain add ollama --kind openai-compatible --url http://localhost:11434 --model qwen3
A key is read from that variable in the process that runs the turn, which is the hub if one is running.
\`crewfold doctor\` shows what is installed and signed in.`;

/** A brain that this device knows of. One that is `absent` was neither added nor found. */
export interface Candidate {
  settings: BrainSettings;
  absent: boolean;
  /** Why it is not ready, as far as can be told without running it. */
  problem: BrainFailure | undefined;
  /** Set if it thinks on another machine. */
  lent?: LentBrain;
}

/** CLIs before APIs, and in each the added ones first. An added brain hides a found one of its name. */
export function candidatesOf({ configured, env, secret }: Sources): Candidate[] {
  const added = configured();
  const clis = CLI_KINDS.filter((kind) => CLIS[kind].program).map((kind) => ({ name: kind, kind }));
  const vendors = VENDORS.map(({ name, kind, keyEnv, urlEnv, ...defaults }) => {
    const url = env[urlEnv]?.trim();
    const required = kind === 'openai-compatible' && { url: defaults.url, model: defaults.model };
    return { name, kind, keyEnv, ...required, ...(url ? { url } : {}) };
  });
  const found = [...clis, ...vendors].filter((brain) => !added.some(({ name }) => same(name, brain.name)));
  return [...added, ...found]
    .map((settings: BrainSettings): Candidate => {
      const { kind, keyEnv = '', url } = settings;
      const ready = isApiKind(kind) ? connectionOf(settings, env, secret) : commandOf(settings, env);
      const problem = ready instanceof BrainFailure ? ready : undefined;
      const isThere = isApiKind(kind) ? env[keyEnv]?.trim() || secret(keyEnv) : !problem;
      // A URL that was refused may hold a password.
      const shown = url && urlProblem(url) ? { ...settings, url: undefined } : settings;
      return { settings: shown, absent: !added.includes(settings) && !isThere, problem };
    })
    .sort((a, b) => Number(isApiKind(a.settings.kind)) - Number(isApiKind(b.settings.kind)));
}

export function noBrain(
  reasons: string[],
  untried: (Candidate & { resting: string | undefined })[],
): CrewfoldError {
  const present = untried.filter(({ problem }) => !problem);
  // A CLI's login is known only once it has been run, and one that was found signed out is resting.
  const others = present
    .filter(({ resting }) => !resting)
    .map(({ settings: { name, kind } }) =>
      isApiKind(kind) ? name : `${name} (installed, login not checked)`,
    );
  const lines = [
    ...reasons,
    reasons.length + present.length > 0
      ? 'No brain is ready for this agent.'
      : 'No brain is set up on this device.',
    ...(others.length > 0
      ? [`This device has ${others.join(', ')}. To try them, add "*" to \`brains\` in the agent's file.`]
      : []),
    HOW_TO_ADD,
  ];
  return new CrewfoldError('unavailable', 'no-brain', lines.join('\n'));
}

/** For a list that never looks at this device, where advice on adding a brain would mislead. */
export function noLentBrain(reasons: string[]): CrewfoldError {
  const advice = 'No brain is ready for this agent. `crewfold machine list` shows what each machine offers.';
  return new CrewfoldError('unavailable', 'no-brain', [...reasons, advice].join('\n'));
}
