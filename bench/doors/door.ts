import type { JsonClient } from '../harness/network.ts';
import { AGENT, type Device } from '../product/device.ts';
import { type Library, newTurn } from '../product/library.ts';

export const LISTED = 100;

/** The same actions, through any way in. */
export interface Door {
  root: string;
  list(): Promise<readonly unknown[]>;
  search(query: string): Promise<readonly { path: string }[]>;
  set(path: string, importance: number): Promise<unknown>;
  history(path: string): Promise<readonly { paths: readonly string[] }[]>;
  /** A turn that writes the text to the agent's note. */
  say(text: string): Promise<{ turn: string; reply: string }>;
  undo(turn: string): Promise<unknown>;
}

export const NOTE = 'bench.md';
export const NOTE_PATH = `bots/${AGENT}/${NOTE}`;
export const REPLY = 'Noted.';

export const cliDoor = (device: Device): Door => ({
  root: device.root,
  list: () => device.run('list', 'facts', '--limit', String(LISTED)),
  search: (query) => device.run('search', query),
  set: (path, importance) => device.run('set', path, `importance=${importance}`),
  history: (path) => device.run('history', path),
  say: (text) => device.run('say', AGENT, text),
  undo: (turn) => device.run('undo', turn),
});

export const httpDoor = (root: string, api: JsonClient): Door => ({
  root,
  list: () => api(`facts?limit=${LISTED}`),
  search: (query) => api(`search?q=${query}`),
  set: (path, importance) => api('set', { path, fields: { importance } }),
  history: (path) => api(`history?path=${path}`),
  say: (text) => api('say', { agent: AGENT, text }),
  undo: (ref) => api('undo', { ref }),
});

/** The library runs no turns. Its `say` only leaves what a turn would, for `undo` to reverse. */
export const libraryDoor = ({ root, team, history, write }: Library): Door => ({
  root,
  list: async () => team.views.collection('facts').list({ limit: LISTED }),
  search: async (query) => team.views.search(query),
  set: (path, importance) => team.set(path, { importance }),
  history: (path) => history.log({ path }),
  async say(text) {
    const author = newTurn();
    await history.commitPending();
    await write(author, NOTE_PATH, text);
    await history.commitPending(author.turn);
    return { turn: author.turn, reply: REPLY };
  },
  undo: (turn) => history.undo(turn),
});
