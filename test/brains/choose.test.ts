import { expect, test } from 'vitest';
import { availableBrains, chooseBrain } from '../../src/brains/choose.ts';
import { BrainSettings } from '../../src/brains/settings.ts';
import { KEY, outcomeOf, requestOf, serve } from './harness.ts';

const local: BrainSettings = {
  name: 'local',
  kind: 'openai-compatible',
  url: 'http://local.test',
  model: 'm',
};
const keyless: BrainSettings = { name: 'work', kind: 'anthropic', keyEnv: 'WORK_KEY' };
const noBrain = (message: RegExp) => ({
  kind: 'unavailable',
  code: 'no-brain',
  message: expect.stringMatching(message),
});

test('configured brains come first, and hide a found one of the same name', () => {
  const env = { ANTHROPIC_API_KEY: ' ', OPENAI_API_KEY: KEY, DEEPSEEK_API_KEY: KEY };
  const brains = availableBrains([local, { ...local, name: 'openai' }], env);
  expect(brains.map(({ name }) => name)).toEqual(['local', 'openai', 'deepseek']);
  expect(brains.map((brain) => BrainSettings.parse(brain))).toEqual(brains);
  expect(JSON.stringify(brains)).not.toContain(KEY);
});

test.each([
  [undefined, 'local'],
  [['api:openai', 'api:*'], 'openai'],
  [['openai'], 'openai'],
  [['claude-code@local', 'api:work', 'api:*'], 'local'],
])('the list %j gets %s', async (wanted, name) => {
  expect((await chooseBrain(wanted, [keyless, local], { OPENAI_API_KEY: KEY })).name).toBe(name);
});

test.each(['ANTHROPIC', 'OPENAI', 'DEEPSEEK'])(
  'the %s variables are all the setup it takes',
  async (vendor) => {
    const server = await serve([{ text: 'Hi' }]);
    const env = { [`${vendor}_API_KEY`]: KEY, [`${vendor}_BASE_URL`]: server.url };
    expect(availableBrains([], env)).toMatchObject([{ url: server.url }]);
    const brain = await chooseBrain(undefined, [], env);
    expect((await outcomeOf(brain.think(requestOf()))).text).toBe('Hi');
  },
);

test('with no brain, the error shows what to type', async () => {
  await expect(chooseBrain(undefined, [], {})).rejects.toMatchObject(
    noBrain(/^ {2}crewfold brain add \S+ --kind anthropic/m),
  );
});

test('a list that matches nothing is shown beside the brains there are', async () => {
  await expect(chooseBrain(['codex@local'], [local], {})).rejects.toMatchObject(
    noBrain(/codex@local.*matches none.*api:local/),
  );
});

test('when the only brain lacks its key, the error names the variable', async () => {
  await expect(chooseBrain(undefined, [keyless], {})).rejects.toMatchObject(noBrain(/"work".*WORK_KEY/));
});

test('a bad URL variable is named, and is neither shown nor replaced by the default', async () => {
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: 'http://me:hunter2@proxy.test' };
  expect(availableBrains([], env)).toEqual([]);
  await expect(chooseBrain(undefined, [], env)).rejects.toMatchObject(
    noBrain(/^(?!.*hunter2).*OPENAI_BASE_URL/s),
  );
});
