import type { WebSocket } from 'ws';
import { CrewfoldError } from '../../../engine/errors.ts';
import type { Hub } from '../../hub.ts';
import type { Connected } from '../roster.ts';
import { onAbort } from '../wire/aborts.ts';
import { Peer } from '../wire/peer.ts';
import { borrowBrain } from './brain.ts';
import { borrowWorkbench } from './workbench.ts';

/** Takes the socket that a paired device has opened. It counts as online from its first offer. */
export function admitMachine(hub: Hub, device: string, socket: WebSocket): void {
  const { roster } = hub.machines;
  const name = () => roster.labelOf(device);
  const peer = new Peer(
    socket,
    () => new CrewfoldError('unavailable', 'machine-offline', `The machine ${name()} went offline.`),
  );
  const connected: Connected = {
    brains: [],
    folders: [],
    workbench: (scope, watching) => borrowWorkbench(peer, name(), scope, watching),
    close: () => peer.close(),
  };
  peer.on({
    offer({ brains, folders }) {
      connected.brains = brains.map((settings) => borrowBrain(peer, settings, name));
      connected.folders = folders;
      roster.arrive(device, connected);
    },
  });
  const stopListening = onAbort(hub.closed, connected.close);
  onAbort(peer.closed, () => {
    stopListening();
    roster.leave(device, connected);
  });
}
