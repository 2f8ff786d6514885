import type { Change, ChangeQueue, Follower } from '../../changes/change.ts';
import { pathFault } from '../../files/paths.ts';
import type { StateBatch, StateStore } from '../../state/state-store.ts';
import type { Session } from '../protocol.ts';
import type { RoomSocket } from './client.ts';
import { CLOSINGS } from './closings.ts';
import { Room } from './room.ts';
import { RoomStore } from './room-store.ts';

/** A folder's text files as y-websocket rooms. A room that is not open catches up with its file when it opens. */
export class Rooms implements Follower {
  private readonly open = new Map<string, Room>();
  private readonly store: RoomStore;
  private closed = false;

  constructor(
    private readonly queue: ChangeQueue,
    state: StateStore,
    private readonly warn: (message: string) => void,
  ) {
    this.store = new RoomStore(state);
    queue.addFollower(this);
  }

  connect(path: string, socket: RoomSocket): Session {
    const fault = pathFault(path);
    if (fault || this.closed) {
      socket.close(fault ? CLOSINGS.badPath(fault) : CLOSINGS.stopping);
      return { async receive() {}, closed() {} };
    }
    const { queue, store, warn } = this;
    const onEmpty = ({ file }: Room) => void this.open.delete(file.path);
    const room = this.open.get(path) ?? new Room(path, { queue, store, warn, onEmpty });
    this.open.set(path, room);
    return room.connect(socket);
  }

  async follow({ files }: Change, batch: StateBatch): Promise<void> {
    for (const { path, from, after } of files) {
      const room = this.open.get(path) ?? (from === undefined ? undefined : this.open.get(from));
      if (!room) continue;
      const isText = await room.file.follow(after, batch, path);
      batch.onStored(() => {
        if (room.file.path === from) this.move(room, path);
        if (!isText) room.wake();
      });
    }
  }

  /** Call it before the queue closes: the last keystrokes are in the queue by the time it returns its promise. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.open.values()].map((room) => room.close()));
  }

  /** What was typed and not yet saved follows the file. A client's room name is fixed, so it has to leave. */
  private move(room: Room, path: string): void {
    if (this.open.has(path) || this.open.get(room.file.path) !== room) return;
    this.open.delete(room.file.path);
    this.open.set(path, room);
    room.file.path = path;
    room.dismiss(CLOSINGS.renamed(path));
  }
}
