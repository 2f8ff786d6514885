import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { setOffer } from '../../../src/device/offer.ts';
import { revokeReplica } from '../../../src/device/replicas.ts';
import { messageOf } from '../../../src/engine/errors.ts';
import { findSandbox } from '../../../src/workbench/sandbox/choose.ts';
import type { Scope } from '../../../src/workbench/workbench.ts';
import { processesIn } from '../../brains/harness.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { watcher } from '../../workbench/bench.ts';
import { boundTo, startHost } from './hubs.ts';

const ENV = { SERVICE_TOKEN: 'quince-4711-basil', DATABASE_URL: 'postgres://me:Pw9-x7Lq2@db.test/app' };

async function setUp() {
  const host = await startHost();
  const top = tempFolder({ 'project/src/a.txt': 'A', 'project-2/diary.txt': 'Private' });
  const folder = join(top, 'project');
  const laptop = await host.add('laptop', [], [folder], ENV);
  async function open(scope: Partial<Scope> = {}) {
    const watching = watcher();
    const whole = { by: 'tasks/t', folder, write: true, web: false, ...scope };
    const bench = await host.machines.workbench(boundTo('laptop'), undefined, whole, watching);
    onTestFinished(() => bench.close());
    const use = async (name: string, input: object) =>
      bench.tools
        .find((tool) => tool.name === name)
        ?.run(input)
        .catch(messageOf);
    return { bench, use, ...watching };
  }
  return { host, laptop, top, folder, open };
}

test('work reaches an offered folder and those below it, and no other, whatever the host has approved', async () => {
  const { laptop, top, folder, open } = await setUp();
  const other = join(top, 'project-2');
  symlinkSync(other, join(folder, 'link'));
  const { bench, use } = await open({ folder: join(folder, 'src'), outputs: [other], isApproved: true });
  expect(bench.machine).toEqual({ id: laptop.id, name: 'laptop', host: false });
  await use('write', { path: 'b.txt', content: 'B' });
  await use('write', { path: join(other, 'c.txt'), content: 'C' });
  expect(readFileSync(join(folder, 'src/b.txt'), 'utf8')).toBe('B');
  expect(existsSync(join(other, 'c.txt'))).toBe(false);
  for (const path of [other, top, `${folder}/../project-2`, `${folder}/link`, `${folder}/link/none`, '~'])
    await expect(open({ folder: path, isApproved: true })).rejects.toThrow(
      /^On laptop: .* is not in a folder that is offered/,
    );
  await expect(open({ folder: join(folder, 'none') })).rejects.toThrow('There is no folder');
  expect(laptop.hub.site.approvals.list()).toEqual([]);
});

test('scratch work stays in a folder of its own on the machine, which lends none once it offers nothing', async () => {
  const { laptop, open } = await setUp();
  const { bench } = await open({ folder: '' });
  expect(bench.folder.startsWith(laptop.hub.site.scratch)).toBe(true);
  expect((await open({ folder: bench.folder })).bench.folder).toBe(bench.folder);
  expect((await open({ folder: '', by: 'tasks/..' })).bench.folder).toBe(join(bench.folder, '../_.'));
  await expect(open({ folder: join(laptop.hub.site.scratch, 'own') })).rejects.toThrow('not in a folder');
  setOffer(laptop.device, { brains: [], folders: [] });
  await expect.poll(() => bench.lost.reason?.code).toBe('not-offered');
  await expect(open({ folder: '' })).rejects.toThrow('offers nothing');
});

test("the secrets in the machine's vault and environment stay out of results", async () => {
  const { laptop, folder, open } = await setUp();
  laptop.hub.secrets.vault.keep([{ value: 'only-on-the-laptop-77', kind: 'secret' }]);
  const text = `${ENV.SERVICE_TOKEN} and Pw9-x7Lq2 and only-on-the-laptop-77`;
  writeFiles(folder, { 'notes.txt': text, 'AGENTS.md': text });
  const { bench, use } = await open();
  const hidden = /\{\{secret:SERVICE_TOKEN\}\} and \{\{secret:DATABASE_URL\}\} and \{\{secret:[\w-]+\}\}/;
  expect(await use('read', { path: 'notes.txt' })).toMatch(hidden);
  expect(bench.briefing).toMatch(hidden);
  expect(laptop.hub.secrets.vault.entries).toHaveLength(1);
});

test("a command that needs the network waits for the yes of the machine's own user", async () => {
  const { host, laptop, open } = await setUp();
  const { use, events } = await open({ network: true });
  const result = use('bash', { command: 'echo ran', needs: 'network', reason: 'To install.' });
  await expect
    .poll(() => events)
    .toMatchObject([{ message: expect.stringMatching(/^On laptop: .*crewfold approve/) }]);
  expect(host.hub.site.approvals.list()).toEqual([]);
  const { approvals } = laptop.hub.site;
  for (const approval of approvals.list()) approvals.answer(approval, true);
  expect(await result).toContain('ran');
  expect(events.map(({ type }) => type)).toEqual(['waiting', 'resumed', 'outside']);
});

test.runIf(await findSandbox({})).each(['cancel', 'withdrawal', 'revocation', 'stop of the host'])(
  'a %s ends the processes on the machine',
  async (cause) => {
    const { host, laptop, folder, open } = await setUp();
    const { bench, use, stopper } = await open();
    const result = use('bash', { command: 'setsid sleep 600 & touch started; sleep 600' });
    await expect.poll(() => existsSync(join(folder, 'started'))).toBe(true);
    expect(processesIn(folder)).not.toEqual([]);
    if (cause === 'cancel') stopper.abort(new Error('Cancelled.'));
    else if (cause === 'withdrawal') setOffer(laptop.device, { brains: ['pi'], folders: [] });
    else if (cause === 'revocation') revokeReplica(host.hub.device, laptop.id);
    else await host.close();
    expect(await result).toMatch(/Cancelled|not in a folder that is offered|went offline/);
    await expect.poll(() => processesIn(folder)).toEqual([]);
    await expect.poll(() => bench.lost.aborted).toBe(cause !== 'cancel');
  },
);
