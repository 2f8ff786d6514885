// The least that serves a saved file: it parses, stores and checks nothing.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { watch } from 'chokidar';
import { now } from '../harness/timing.ts';

export interface Served {
  text?: string;
  /** When the watcher reported the save. */
  eventAt?: number;
}

const root = process.argv[2] ?? '.';
const files = new Map<string, Served>();

const watcher = watch(root, { ignoreInitial: true, atomic: false }).on('change', (location) => {
  files.set(location, { eventAt: now(), text: readFileSync(location, 'utf8') });
});
await once(watcher, 'ready');

const server = createServer(({ url }, response) => response.end(JSON.stringify(files.get(root + url) ?? {})));
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`ready http://127.0.0.1:${(server.address() as AddressInfo).port}`);
