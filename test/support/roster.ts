import { expect } from 'vitest';
import type { TestDevice } from './crewfold.ts';

export type Call = [name: string, input: unknown];

export const idsIn = async (team: TestDevice, collection: string): Promise<string[]> =>
  (await team.json('list', collection)).map(({ id }: { id: string }) => id);

/** Runs a command that must fail, and returns its error. */
export async function refusalOf(
  team: TestDevice,
  ...args: string[]
): Promise<{ code: string; message: string }> {
  const { code, stdout } = await team.run('--json', ...args);
  expect(code, stdout).not.toBe(0);
  return JSON.parse(stdout).error;
}

/** A model that makes the calls that it is given, and replies with their results. */
export async function puppet(team: TestDevice) {
  let planned: Call[][] = [];
  const model = await team.addBrain(({ toolResults }) => {
    const calls = toolResults.length === 0 && planned.shift()?.map(([name, input]) => ({ name, input }));
    return calls && calls.length > 0 ? { calls } : { text: toolResults.join('\n') || 'Fine.' };
  });
  /** One list of calls for each turn to come. */
  const plan = (...turns: Call[][]) => {
    planned = turns;
  };
  const has = (agent: string, ...calls: Call[]): Promise<{ turn: string; reply: string }> => {
    plan(calls);
    return team.json('say', agent, 'Go on.');
  };
  return { model, plan, has };
}
