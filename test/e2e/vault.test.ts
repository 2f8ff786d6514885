import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callApi } from '../../src/hub/api-client.ts';
import { CLI, newTeam, type TestDevice } from '../support/crewfold.ts';
import { cardNumber, expectNowhere, githubToken, noise, privateKey } from '../support/secrets.ts';

function secretsOf(seed: number) {
  const all = [`hunter${seed}!x`, githubToken(`${seed}`), cardNumber(`45391488034364${seed}`)];
  return { all, text: `My password is ${all[0]}, the token is ${all[1]} and the card ${all[2]}.` };
}

const set = (device: TestDevice, name: string, input: string) =>
  spawnSync(process.execPath, [CLI, '--data', device.root, 'vault', 'set', name], {
    env: device.env,
    input,
    encoding: 'utf8',
  });
const get = async (device: TestDevice, name: string) => (await device.json('vault', 'get', name)).value;
const stateFile = async (device: TestDevice, name: string) => join((await device.json('status')).state, name);
const valuesOf = async (device: TestDevice): Promise<string[]> =>
  JSON.parse(readFileSync(await stateFile(device, 'vault.json'), 'utf8')).entries.map(
    (it: { value: string }) => it.value,
  );

test('secrets typed on the host and on an offline replica, or written by an agent, reach only the vault', async () => {
  const [onHost, onReplica, byAgent] = [secretsOf(1), secretsOf(2), secretsOf(3)];
  const host = await newTeam();
  const calls = [
    { name: 'write_note', input: { path: 'logins.md', content: byAgent.text } },
    { name: 'remember', input: { text: byAgent.text } },
  ];
  const model = await host.addBrain(({ index }) => (index === 0 ? { calls } : { text: 'Kept.' }));
  let hub = await host.serve();
  const replica = await host.joinedBy();
  await host.json('say', 'assistant', onHost.text);
  await hub.stop();

  expect(await replica.json('say', 'assistant', onReplica.text)).toMatchObject({ turn: null });
  expect(await replica.json('vault', 'list')).toMatchObject([
    { unsent: true },
    { unsent: true },
    { unsent: true },
  ]);
  await expectNowhere(onReplica.all, replica);
  hub = await host.serve();
  const mirror = await replica.serve();
  await expect.poll(() => model.requests.length).toBe(3);
  await expect.poll(async () => JSON.stringify(await replica.json('vault', 'list'))).not.toContain('true');
  await expect.poll(() => replica.git('log', '-p').match(/^\+Kept\./gm)?.length).toBe(2);
  await mirror.stop();
  await hub.stop();

  const all = [...onHost.all, ...byAgent.all, ...onReplica.all];
  expect(await valuesOf(host)).toEqual(all);
  expect(await valuesOf(replica)).toEqual(onReplica.all);
  expect(replica.read('bots/assistant/logins.md')).toMatch(
    /^My password is \{\{secret:password-\w+\}\}, the token/,
  );
  expect(await replica.json('list', 'facts')).toEqual([]);
  for (const device of [host, replica]) await expectNowhere(all, device);
  // The second request hands the model its own tool calls back, within the turn in which it made them.
  for (const [at, { body }] of model.requests.entries())
    for (const secret of at === 1 ? onHost.all : all) expect(JSON.stringify(body)).not.toContain(secret);
});

test('a value is set from standard input, listed without itself, renamed, handed to a command and removed', async () => {
  const team = await newTeam();
  expect(set(team, 'deploy', `${privateKey()}\n`).status).toBe(0);
  set(team, 'API_KEY', 'first');
  set(team, 'API_KEY', 'second\r\n');
  expect(set(team, 'empty', '\n')).toMatchObject({ status: 2, stderr: expect.stringContaining('empty') });
  expect(set(team, 'a b', 'value').status).toBe(2);
  const refused = await team.run('vault', 'set', 'name', 'typed-out');
  expect(refused).toMatchObject({ code: 2, stderr: expect.not.stringContaining('typed-out') });
  expect(statSync(await stateFile(team, 'vault.json')).mode & 0o777).toBe(0o600);

  expect(await team.run('vault', 'rename', 'deploy', 'API_KEY')).toMatchObject({ code: 1 });
  await team.json('vault', 'rename', 'deploy', 'ssh');
  const fields = { kind: 'secret', created: expect.any(String), unsent: false };
  expect(await team.json('vault', 'list')).toEqual([
    { name: 'ssh', formerNames: ['deploy'], ...fields },
    { name: 'API_KEY', formerNames: [], ...fields },
  ]);
  expect(await get(team, 'deploy')).toBe(privateKey());

  const show = [process.execPath, '-e', 'console.log(process.env.API_KEY, process.env.K); process.exit(7)'];
  expect(await team.run('vault', 'run', '--', ...show)).toMatchObject({
    code: 7,
    stdout: 'second undefined\n',
  });
  expect((await team.run('vault', 'run', '--env', 'K=API_KEY', '--', ...show)).stdout).toBe(
    'undefined second\n',
  );
  await team.json('vault', 'remove', 'API_KEY');
  expect(await team.run('vault', 'run', '--env', 'API_KEY', '--', ...show)).toMatchObject({
    code: 1,
    stdout: '',
  });
  team.expectCleanRepository();
});

test('a replica gives values to its host and can read none, even by taking over, until the old host sends them', async () => {
  const old = await newTeam();
  set(old, 'KEY', noise(20, 'old'));
  const hub = await old.serve();
  const next = await old.joinedBy();
  set(next, 'GIVEN', 'from the laptop');
  expect(await get(old, 'GIVEN')).toBe('from the laptop');
  expect(await next.run('vault', 'get', 'KEY')).toMatchObject({ code: 1, stdout: '' });
  const { link } = JSON.parse(readFileSync(await stateFile(next, 'device.json'), 'utf8'));
  for (const route of ['vault', 'vault/get'])
    await expect(callApi(link, { method: 'GET', route, input: { name: 'KEY' } })).rejects.toMatchObject({
      code: 'forbidden',
    });

  await next.json('host', 'take');
  set(next, 'KEY', 'its own');
  await next.serve();
  await expect.poll(() => hub.output.stderr).toContain('crewfold vault send');
  expect(await valuesOf(next)).toEqual(['from the laptop', 'its own']);
  expect(await old.json('vault', 'send')).toEqual({ sent: 2, unsent: 0 });
  expect(await valuesOf(next)).toEqual(['from the laptop', 'its own', noise(20, 'old')]);
});

test("a replica's value replaces only one that the replica had, and otherwise both are kept, with a note", async () => {
  const host = await newTeam();
  await host.serve();
  const replica = await host.joinedBy();
  for (const value of ['first value', 'second value']) set(replica, 'K', value);
  expect(await get(host, 'K')).toBe('second value');
  set(host, 'K', 'from the host');
  set(replica, 'K', 'from the replica');
  const [, other] = await host.json('vault', 'list');
  expect([await get(host, 'K'), await get(host, other.name)]).toEqual(['from the host', 'from the replica']);
  expect(await host.json('list', 'inbox')).toMatchObject([{ body: expect.stringContaining(other.name) }]);
});
