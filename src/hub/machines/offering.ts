import { setTimeout as delay } from 'node:timers/promises';
import type { Endpoint } from '../api-client.ts';
import { retryDelay } from '../back-off.ts';
import { dial } from '../dial.ts';
import type { Hub } from '../hub.ts';
import { serveHost } from './lending/serve-host.ts';
import { onAbort } from './wire/aborts.ts';
import { MACHINE_SOCKET } from './wire/messages.ts';

/** A link that is closed sooner counts as a failure, so that one which never lasts is not made again at full speed. */
const STEADY_MS = 5000;
const UPGRADE_REQUIRED = 426;

/** Keeps a serving replica's link to its host. Resolves once `hub.halted` has ended it. */
export async function keepOffering(hub: Hub): Promise<void> {
  const { halted, device } = hub;
  let wasWarned = false;
  const onRefusal = (status: number | undefined) => {
    if (status !== UPGRADE_REQUIRED || wasWarned) return;
    wasWarned = true;
    hub.options.warn('The host cannot use this machine until both run the same version of Crewfold.');
  };
  const host = device.data.link;
  for (let failures = 0; host && !halted.aborted; failures++) {
    if ((await connect(hub, host, onRefusal)) > STEADY_MS) failures = 0;
    await delay(retryDelay(failures), undefined, { signal: halted }).catch(() => {});
  }
}

/** Resolves, when it is over, to how long the link was open. */
async function connect(hub: Hub, host: Endpoint, onRefusal: (status: number | undefined) => void) {
  const socket = dial(host, MACHINE_SOCKET);
  const stopListening = onAbort(hub.halted, () => socket.terminate());
  const openMs = await new Promise<number>((resolve, reject) => {
    const failed = () => resolve(0);
    // The sync socket goes the same way, and `status` tells why that fails.
    socket.on('error', () => {}).on('close', failed);
    socket.on('unexpected-response', (_request, { statusCode }) => {
      onRefusal(statusCode);
      socket.terminate();
    });
    socket.on('open', () => {
      const opened = performance.now();
      serveHost(hub, socket.off('close', failed)).then(() => resolve(performance.now() - opened), reject);
    });
  });
  stopListening();
  return openMs;
}
