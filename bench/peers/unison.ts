import { connect } from 'node:net';
import { tempFolder } from '../harness/cleanup.ts';
import { freePort, LOOPBACK } from '../harness/network.ts';
import { Program, run, withPath } from '../harness/program.ts';
import { until } from '../harness/timing.ts';

const QUIET = ['-batch', '-silent', '-log=false', '-watch=false'];

export interface Unison {
  port: number;
  /** One run of the client, between a folder that the server reaches and one of its own. */
  sync(served: string, local: string, options?: { port?: number; flags?: string[] }): Promise<unknown>;
}

/** Socket mode, which spares Unison the cost of SSH. */
export async function startUnison(): Promise<Unison> {
  const port = await freePort();
  const server = new Program(
    ['unison', '-socket', String(port), '-listen', LOOPBACK],
    withPath({ HOME: tempFolder() }),
  );
  await until('Unison listens', () => {
    server.requireRunning();
    return accepts(port);
  });
  const client = withPath({ HOME: tempFolder() });
  return {
    port,
    sync: (served, local, { port: through = port, flags = [] } = {}) =>
      run(['unison', `socket://${LOOPBACK}:${through}/${served}`, local, ...QUIET, ...flags], client),
  };
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.resume().end();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}
