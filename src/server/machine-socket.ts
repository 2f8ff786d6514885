import { admitMachine } from '../hub/machines/borrowing/link.ts';
import { MACHINE_SOCKET } from '../hub/machines/wire/messages.ts';
import { deviceSocket } from './device-socket.ts';

export const acceptMachine = deviceSocket(
  MACHINE_SOCKET,
  async (hub, device) => (socket) => admitMachine(hub, device, socket),
);
