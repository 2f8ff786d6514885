import { isAbsolute, relative, resolve, sep } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { Command } from 'commander';
import { readAdvert } from '../device/advert.ts';
import { type Location, locate } from '../device/location.ts';
import { CrewfoldError, codeOf } from '../engine/errors.ts';
import type { ActionEvent } from '../hub/actions/action.ts';
import { type ApiRequest, callApi } from '../hub/api-client.ts';
import type { Claim } from '../hub/role.ts';
import { print, printJson, progress } from './terminal.ts';

const LOCK_POLL_MS = 20;
const LOCK_WAIT_MS = 120_000;

export interface Request extends Omit<ApiRequest, 'emit' | 'signal'> {
  /** Work that has events may take long, so other commands are answered meanwhile. */
  emit?: (event: ActionEvent) => void;
  claim?: Claim;
  /** With no hub, a process of its own opens the folder, so that this command need not stay for others' work. */
  apart?: boolean;
  /** Once it is aborted, a request that has not been sent never is. */
  unless?: AbortSignal;
}

/** A command's way to its folder: through the running hub if there is one, and otherwise by opening it. */
export class Door {
  readonly json: boolean;
  readonly location: Location;

  constructor(command: Command, options?: { create: boolean }) {
    const { data, json } = command.optsWithGlobals();
    this.json = Boolean(json);
    this.location = locate(data, process.env, options);
  }

  get<T>(route: string, input?: Request['input']): Promise<T> {
    return this.call({ method: 'GET', route, input });
  }

  post<T>(route: string, input?: Request['input'], emit?: Request['emit']): Promise<T> {
    return this.call({ method: 'POST', route, input, emit });
  }

  async call<T>(request: Request): Promise<T> {
    const { result } = await whenFree(async () => {
      if (request.unless?.aborted) throw new CrewfoldError('failed', 'stopped', 'Stopped.');
      const advert = readAdvert(this.location);
      try {
        if (advert) return { result: await callApi<T>(advert, request) };
      } catch (error) {
        // The hub is gone or going, and did nothing; a read can be repeated in any case.
        const harmless = [
          'unreachable',
          'closing',
          'unauthorized',
          ...(request.method === 'GET' ? ['disconnected'] : []),
        ];
        if (!harmless.includes(codeOf(error) ?? '')) throw error;
      }
      const perform = request.apart
        ? (await import('./apart.ts')).performApart
        : (await import('./own.ts')).performHere;
      return (await perform(this.location, request)) as { result: T } | undefined;
    });
    return result;
  }

  show<T>(result: T, asText: (result: T) => string): void {
    if (this.json) printJson(result);
    else print(asText(result));
  }

  /** A path counts from the data folder, unless it is absolute or the command is run inside that folder. */
  path(typed: string): string {
    const inside = (location: string) => {
      const path = relative(this.location.root, location).split(sep).join('/');
      return path === '..' || path.startsWith('../') || isAbsolute(path) ? undefined : path;
    };
    return inside(resolve(typed)) ?? inside(resolve(this.location.root, typed)) ?? typed;
  }
}

/** Tries again while another command has the folder. */
export async function whenFree<T>(attempt: () => Promise<T | undefined>, waitMs = LOCK_WAIT_MS): Promise<T> {
  for (const start = Date.now(); Date.now() - start < waitMs; await pause(LOCK_POLL_MS)) {
    const result = await attempt();
    if (result) return result;
    progress('Waiting for another Crewfold process that has this folder open');
  }
  throw new CrewfoldError(
    'unavailable',
    'locked',
    'Another Crewfold process has this folder open, and does not answer.',
  );
}
