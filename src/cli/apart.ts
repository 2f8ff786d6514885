import { fork } from 'node:child_process';
import { extname } from 'node:path';
import type { Location } from '../device/location.ts';
import { CrewfoldError } from '../engine/errors.ts';
import type { ActionEvent } from '../hub/actions/action.ts';
import type { Failure } from '../hub/api-client.ts';
import type { Request } from './door.ts';

const KEEPER = new URL(`./keeper${extname(import.meta.url)}`, import.meta.url);

export interface Order {
  location: Location;
  request: Request;
}

export type Report =
  | { type: 'event'; event: ActionEvent }
  | { type: 'result'; result: unknown }
  | { type: 'error'; error: Failure }
  /** Another process has the folder. */
  | { type: 'locked' }
  /** The keeper stays for others, and the command can go. */
  | { type: 'staying' };

/**
 * As `performHere`, but in a keeper. This process lives until the keeper has committed and gone, unless that has
 * other commands to serve. Its own process group keeps a terminal's Ctrl+C from their work.
 */
export function performApart(
  location: Location,
  { method, route, input, claim, emit }: Request,
): Promise<{ result: unknown } | undefined> {
  const keeper = fork(KEEPER, { detached: true, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  keeper.stderr?.pipe(process.stderr);
  keeper.send({ location, request: { method, route, input, claim } } satisfies Order);
  return new Promise((resolve, reject) => {
    keeper.on('error', reject).on('message', (report: Report) => {
      if (report.type === 'event') emit?.(report.event);
      else if (report.type === 'result') resolve(report);
      else if (report.type === 'locked') resolve(undefined);
      else if (report.type === 'error') {
        const { kind, code, message, details } = report.error;
        reject(new CrewfoldError(kind, code, message, details));
      } else {
        keeper.stderr?.destroy();
        if (keeper.connected) keeper.disconnect();
        keeper.unref();
      }
    });
    keeper.on('disconnect', () =>
      reject(new CrewfoldError('unavailable', 'disconnected', 'The process that had the folder open died.')),
    );
  });
}
