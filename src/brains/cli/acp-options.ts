import type { ClientContext, NewSessionResponse } from '@agentclientprotocol/sdk';
import { type Choice, nearestEffort } from '../choice.ts';
import { BrainFailure } from '../failure.ts';
import { explained } from './acp-client.ts';
import type { Run } from './run.ts';

/** Sets a session's mode, model and effort among those that it offers, and notes what it then has. */
export async function configure(
  run: Run,
  agent: ClientContext,
  { sessionId, configOptions }: NewSessionResponse,
  wanted: Choice & { mode: string | undefined },
): Promise<void> {
  let options = configOptions ?? [];
  const offered = (category: string) => {
    const option = options.find((each) => each.category === category);
    if (option?.type !== 'select') return { choices: [] };
    const choices = option.options.flatMap((each) => ('group' in each ? each.options : each));
    return { id: option.id, choices, current: choices.find(({ value }) => value === option.currentValue) };
  };
  const select = async (category: string, name: string): Promise<boolean> => {
    const { id: configId, choices, current } = offered(category);
    const { value } =
      choices.find((each) => each.value === name) ?? choices.find((each) => each.name === name) ?? {};
    if (!configId || value === undefined) return false;
    if (value === current?.value) return true;
    const set = agent.request('session/set_config_option', { sessionId, configId, value });
    options = (await explained(run, set)).configOptions;
    return true;
  };

  if (wanted.mode && !(await select('mode', wanted.mode))) {
    throw new BrainFailure('brain-bad-settings', 'did not take the settings that confine it. Update it.');
  }
  if (wanted.model && !(await select('model', wanted.model))) throw run.explain.unknownModel(wanted.model);
  const levels = offered('thought_level').choices.map(({ value }) => value);
  // Some models only switch their thinking on and off.
  const isSwitch = levels.includes('on') && nearestEffort(wanted.effort, ['low', 'medium']) === 'medium';
  const effort = isSwitch ? 'on' : nearestEffort(wanted.effort, levels);
  if (effort) await select('thought_level', effort);

  const model = offered('model').current;
  // Kimi gives a model that is set in the environment a placeholder for an id.
  if (model) run.facts.model = model.value.startsWith('__') ? model.name : model.value;
  run.facts.effort = offered('thought_level').current?.value;
}
