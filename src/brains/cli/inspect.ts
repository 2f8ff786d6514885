import { CrewfoldError } from '../../engine/errors.ts';
import type { BrainSettings } from '../settings.ts';
import { drive } from './cli-brain.ts';
import type { Place, Run } from './run.ts';

const SECONDS = 30;

export interface Inspection {
  path?: string | undefined;
  version?: string | undefined;
  /** The one that it would use. */
  model?: string | undefined;
  problem?: CrewfoldError;
}

/** Opens a session as a turn would, and closes it with no message sent. */
export async function inspectCli(settings: BrainSettings, place: Place): Promise<Inspection> {
  const found: Inspection = {};
  const request = { instructions: '', messages: [], tools: [], signal: new AbortController().signal };
  const events = drive({ ...settings, timeout: SECONDS }, place, request, async (conversation, run) => {
    [found.path] = run.command;
    if (settings.kind !== 'acp') found.version = await versionOf(run);
    const session = await conversation.open();
    found.version ??= session.version;
    found.model = run.facts.model;
    if ((await session.isSignedIn?.()) === false) throw run.explain.signedOut();
  });
  try {
    for await (const _ of events);
    return found;
  } catch (error) {
    if (!(error instanceof CrewfoldError)) throw error;
    return { ...found, problem: error };
  }
}

const versionOf = async (run: Run) => /\d+\.\d+[\w.-]*/.exec(await run.output(['--version']))?.[0];
