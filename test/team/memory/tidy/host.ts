import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { locate } from '../../../../src/device/location.ts';
import type { Action } from '../../../../src/hub/actions/action.ts';
import { actions } from '../../../../src/hub/actions/actions.ts';
import { Owner } from '../../../../src/hub/owner.ts';
import type { Claim } from '../../../../src/hub/role.ts';
import type { Report } from '../../../../src/team/memory/tidy/report.ts';
import { type ModelRequest, type Step, startModelServer } from '../../../support/model-server.ts';
import type { Call } from '../../../support/roster.ts';
import { tempFolder, writeFiles } from '../../../support/temp.ts';

const isTidying = ({ system }: ModelRequest) => system.includes('You are tidying');

/** A host with no chores of its own, whose model makes the calls that it is given. */
export async function tidyHost(files: Record<string, string> = {}) {
  const home = tempFolder();
  const [root, env] = [join(home, 'team'), { HOME: home }];
  writeFiles(root, { ...files, 'notes.txt': '' });
  let inTurn: Call[] = [];
  const model = { plan: (_shown: string): Call[] | Step | Promise<Call[]> => [] };
  const server = await startModelServer(async (request) => {
    if (request.toolResults.length > 0) return { text: 'Done.' };
    const step = isTidying(request) ? await model.plan(request.messages[0]?.text ?? '') : inTurn;
    if (!Array.isArray(step)) return step;
    return step.length > 0 ? { calls: step.map(([name, input]) => ({ name, input })) } : { text: 'Fine.' };
  });
  const open = async (claim: Claim) =>
    (await Owner.open({ location: locate(root, env), env, mode: 'write', claim, warn() {} })) as Owner;
  let owner = await open('init');
  onTestFinished(() => owner.close().then(server.close));
  // biome-ignore lint/suspicious/noExplicitAny: JSON, as from a command.
  const call = (route: string, input: object = {}): Promise<any> =>
    owner.perform(actions.find((it) => it.route === route) as Action, input, {
      caller: { kind: 'owner' },
      signal: owner.signal,
    });
  const brain = { name: 'test', kind: 'openai-compatible' as const, url: server.url, model: 'scripted' };
  owner.device.update({ brains: [brain] });
  const requests = () => server.requests.filter(isTidying);
  return {
    ...{ root, model, call, brain },
    hub: () => owner.hub(),
    tip: async () => (await owner.hub()).history.head().tip,
    read: (id: string) => {
      const path = join(root, `memory/${id}.md`);
      return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    },
    write: (more: Record<string, string>) => writeFiles(root, more),
    /** What each request of a tidying showed. */
    shown: () =>
      requests().flatMap(({ messages, toolResults }) => (toolResults[0] ? [] : (messages[0]?.text ?? ''))),
    answers: () => requests().flatMap(({ toolResults }) => toolResults),
    say(to: string, text: string, ...calls: Call[]): Promise<{ turn: string }> {
      inTurn = calls;
      return call('say', { agent: to, text });
    },
    tidy(...calls: Call[]): Promise<Report> {
      if (calls.length > 0) model.plan = () => calls;
      return call('memory/tidy');
    },
    async restart(claim: Claim = 'init') {
      await owner.close();
      owner = await open(claim);
    },
  };
}

export const fact = (fields: string, text: string): string => `---\n${fields}\n---\n${text}\n`;

export const MOVED = {
  'memory/places/berlin.md': fact('created: 2024-01-05', 'Lives in Berlin.'),
  'memory/places/lisbon.md': fact('created: 2025-03-10', 'Lives in Lisbon.'),
};
export const RETIRE: Call = ['retire_fact', { id: 'places/berlin', replacedBy: 'places/lisbon' }];

export const pick = (text: string, quote: string, more: object = {}): Call => [
  'pick_up_fact',
  { text, quote, exchange: 1, ...more },
];
