import { noteSeen } from '../device/replicas.ts';
import { MAX_MESSAGE_BYTES, PROTOCOL } from '../engine/sync/protocol.ts';
import { feed, linkOver } from '../hub/socket.ts';
import { deviceSocket } from './device-socket.ts';

export const acceptSync = deviceSocket(
  { route: 'sync', protocol: PROTOCOL, maxPayload: MAX_MESSAGE_BYTES },
  async (hub, device) => {
    const host = await hub.syncHost();
    return (open) => {
      feed(open, host.connect(device, linkOver(open)));
      const seen = () => noteSeen(hub.device, device);
      seen();
      // Once the hub has closed, device state may belong to another process.
      hub.closed.addEventListener('abort', seen);
      open.on('close', () => {
        hub.closed.removeEventListener('abort', seen);
        if (!hub.closed.aborted) seen();
      });
    };
  },
);
