import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { BrainSettings, Environment } from '../../../src/brains/settings.ts';
import { locate } from '../../../src/device/location.ts';
import { offerOf, setOffer } from '../../../src/device/offer.ts';
import { joinByLink, makePairingLink } from '../../../src/hub/actions/pairing.ts';
import { Owner } from '../../../src/hub/owner.ts';
import { listen } from '../../../src/server/listen.ts';
import type { Agent } from '../../../src/team/agents/agent.ts';
import { tempFolder } from '../../support/temp.ts';

export const boundTo = (...machines: string[]): Agent => ({
  id: 'coder',
  path: 'agents/coder.md',
  body: '',
  machines,
});

export const apiAt = (url: string, name = 'mind'): BrainSettings => ({
  name,
  kind: 'openai-compatible',
  url,
  model: 'm',
});

async function open(given: Environment, claim?: 'init') {
  const home = tempFolder();
  const env = { HOME: home, CREWFOLD_STATE: join(home, 'state'), ...given };
  const location = locate(join(home, 'team'), env, { create: true });
  const owner = await Owner.open({ location, mode: 'serve', claim, env, warn() {} });
  if (!owner) throw new Error('The folder is locked.');
  const stopListening = await listen(owner, { port: 0 });
  let closing: Promise<void> | undefined;
  const close = () => {
    owner.stop();
    closing ??= owner.close().finally(stopListening);
    return closing;
  };
  onTestFinished(close);
  return { owner, home, close };
}

/** A serving host in this process, which further hubs can join over real sockets. */
export async function startHost(brains: BrainSettings[] = []) {
  const { owner, close } = await open({}, 'init');
  const hub = await owner.hub();
  hub.device.update({ brains });

  async function add(
    name: string,
    brains: BrainSettings[] = [],
    folders: string[] = [],
    env: Environment = {},
  ) {
    const other = await open(env);
    const { url } = makePairingLink(hub, { owner });
    await joinByLink(
      await other.owner.hub(),
      { url, name },
      { owner: other.owner, signal: other.owner.signal },
    );
    const { device } = other.owner;
    const seen = () => hub.machines.list().find(({ id }) => id === device.id);
    device.update({ brains });
    setOffer(device, { brains: brains.map((brain) => brain.name), folders });
    await expect.poll(seen).toMatchObject({ online: true, ...offerOf(device) });
    const stop = async () => {
      await other.close();
      await expect.poll(() => seen()?.online).toBeFalsy();
    };
    return { id: device.id, device, home: other.home, hub: await other.owner.hub(), stop };
  }
  return { hub, machines: hub.machines, origin: String(owner.origin), add, close };
}
