import { chmodSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { BrainSettings } from '../../src/brains/settings.ts';
import { tempFolder } from '../support/temp.ts';
import { brainsOf, KEY, outcomeOf, requestOf, serve } from './harness.ts';

const local: BrainSettings = {
  name: 'local',
  kind: 'openai-compatible',
  url: 'http://local.test',
  model: 'm',
};
const keyless: BrainSettings = { name: 'work', kind: 'anthropic', keyEnv: 'WORK_KEY' };
const asked = { instructions: 'Be brief.' };
const noBrain = (message: RegExp) => ({
  kind: 'unavailable',
  code: 'no-brain',
  message: expect.stringMatching(message),
});
const present = (...args: Parameters<typeof brainsOf>) =>
  brainsOf(...args)
    .list()
    .flatMap(({ absent, settings }) => (absent ? [] : settings));

test('installed CLIs come first, then added APIs, which hide a found one of the same name', () => {
  const PATH = tempFolder({ pi: '', claude: '', kimi: '', 'codex/folder': '' });
  for (const program of ['pi', 'claude']) chmodSync(join(PATH, program), 0o755);
  const env = { PATH, ANTHROPIC_API_KEY: ' ', OPENAI_API_KEY: KEY, DEEPSEEK_API_KEY: KEY };
  const brains = present([local, { ...local, name: 'openai' }], { env });
  expect(brains.map(({ name }) => name)).toEqual(['claude-code', 'pi', 'local', 'openai', 'deepseek']);
  expect(brains.map((brain) => BrainSettings.parse(brain))).toEqual(brains);
  expect(JSON.stringify(brains)).not.toContain(KEY);
  expect(present([], { env: { PATH: relative('.', PATH) } })).toEqual([]);
});

test.each([
  [undefined, 'local'],
  [['api:openai', 'api:*'], 'openai'],
  [[' OpenAI '], 'openai'],
  [['openai@local', '*'], 'openai'],
  [[`openai@${hostname().toUpperCase()}`, '*'], 'openai'],
  [['openai@elsewhere', '*'], 'local'],
  [['claude-code@local', 'api:work', 'api:*'], 'local'],
])('the list %j gets %s', async (wanted, brain) => {
  const brains = brainsOf([keyless, local], { env: { OPENAI_API_KEY: KEY } });
  expect(await brains.preview(wanted, asked)).toMatchObject({ brain });
});

test('an unknown brain, another machine and a missing key are each warned of once, and a missing CLI is not', async () => {
  const { url } = await serve([{ text: 'Hi' }]);
  const wanted = ['codex', 'gemni', 'gemni', 'pi@elsewhere', 'work', '*', 'local'];
  const { text, warnings } = await outcomeOf(
    brainsOf([keyless, { ...local, url }]).think(wanted, requestOf()),
  );
  expect(text).toBe('Hi');
  expect(warnings).toEqual(
    [/"gemni" is unknown/, /"pi@elsewhere" is not here/, /WORK_KEY/].map((it) => expect.stringMatching(it)),
  );
});

test.each(['ANTHROPIC', 'OPENAI', 'DEEPSEEK'])(
  'the %s variables are all the setup it takes',
  async (vendor) => {
    const server = await serve([{ text: 'Hi' }]);
    const env = { [`${vendor}_API_KEY`]: KEY, [`${vendor}_BASE_URL`]: server.url };
    expect(present([], { env })).toMatchObject([{ url: server.url }]);
    expect((await outcomeOf(brainsOf([], { env }).think(undefined, requestOf()))).text).toBe('Hi');
  },
);

test('a key that the environment lacks comes from the vault', async () => {
  const server = await serve([{ text: 'Hi' }]);
  const secret = (name: string) => (name === 'WORK_KEY' ? KEY : undefined);
  await outcomeOf(brainsOf([{ ...keyless, url: server.url }], { secret }).think(undefined, requestOf()));
  expect(server.requests[0]?.headers['x-api-key']).toBe(KEY);
});

test.each<[string, BrainSettings[], string[] | undefined, RegExp]>([
  ['what to type', [], undefined, /^ {2}crewfold brain add \S+ --kind anthropic/m],
  ['how to install the CLI, and what else there is', [local], ['codex@local'], /@openai\/codex.*has local/s],
  ['the variable that lacks a key', [keyless], undefined, /"work".*WORK_KEY/],
])('with no brain ready, the error says %s', async (_, configured, wanted, message) => {
  const brains = brainsOf(configured);
  await expect(brains.preview(wanted, asked)).rejects.toMatchObject(noBrain(message));
  expect(await outcomeOf(brains.think(wanted, requestOf()))).toMatchObject({
    events: [],
    error: noBrain(message),
  });
});

test('the error says of another CLI only that it is installed, and leaves out one found signed out', async () => {
  const command = ['/bin/sh', '-c', 'echo Not logged in >&2; exit 1'];
  const brains = brainsOf(['one', 'two', 'three'].map((name) => ({ name, kind: 'pi', command })));
  await outcomeOf(brains.think(['one'], requestOf()));
  expect((await outcomeOf(brains.think(['two'], requestOf()))).error).toMatchObject(
    noBrain(/This device has three \(installed, login not checked\)\./),
  );
});

test('a bad URL variable is named, and is neither shown nor replaced by the default', async () => {
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: 'http://me:hunter2@proxy.test' };
  expect(JSON.stringify(present([], { env }))).not.toContain('hunter2');
  await expect(brainsOf([], { env }).preview(undefined, asked)).rejects.toMatchObject(
    noBrain(/^(?!.*hunter2).*OPENAI_BASE_URL/s),
  );
});
