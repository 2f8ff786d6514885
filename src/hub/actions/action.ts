import type { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import type { TurnEvent } from '../../team/turns/turns.ts';
import { callApi, type Endpoint } from '../api-client.ts';
import { askHead } from '../history/host-calls.ts';
import type { Hub } from '../hub.ts';
import type { Claim } from '../role.ts';

export type ActionEvent = TurnEvent | { type: 'progress'; filesLeft: number };

/** `owner` is this device's user; a `replica` is a paired device; a `guest` holds a pairing link. */
export type Caller =
  { kind: 'owner' } | { kind: 'replica'; device: string } | { kind: 'guest'; code: string };

export interface Call {
  caller: Caller;
  signal: AbortSignal;
  emit?: ((event: ActionEvent) => void) | undefined;
  owner: { readonly origin: string | undefined; hub(): Promise<Hub>; reopen(claim?: Claim): Promise<Hub> };
}

/** Something that can be done to a folder. The CLI and the HTTP API are doors onto these. */
export interface Action<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  /** A `GET` writes nothing in the folder. */
  readonly method: 'GET' | 'POST';
  /** Below `/api/`. A part such as `{id}` is a field of the input. */
  readonly route: string;
  readonly summary: string;
  readonly input: Input;
  readonly output: Output;
  /** By default the owner alone. */
  readonly callers?: readonly Caller['kind'][];
  /** A replica hands it to its host, and replicas may call it. */
  readonly onHost?: boolean;
  /** With `onHost`: while the host is away, a replica answers from its mirror of the history. */
  readonly mirrored?: boolean;
  run(hub: Hub, input: z.output<Input>, call: Call): z.input<Output> | Promise<z.input<Output>>;
}

export const defineAction = <Input extends z.ZodObject, Output extends z.ZodType>(
  action: Action<Input, Output>,
) => action;

export async function perform(action: Action, hub: Hub, given: unknown, call: Call): Promise<unknown> {
  const callers = action.callers ?? (action.onHost ? ['owner', 'replica'] : ['owner']);
  if (!callers.includes(call.caller.kind))
    throw new CrewfoldError('failed', 'forbidden', 'This token may not do that.');
  const parsed = action.input.safeParse(given);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) =>
      [path.join('.'), message].filter(Boolean).join(': '),
    );
    throw new CrewfoldError('usage', 'bad-input', `${faults.join('; ')}.`);
  }
  const host = hub.device.data.link;
  if (!action.onHost || !hub.link || !host) return runHere(action, hub, parsed.data, call);
  if (action.mirrored && !(await answers(host))) return action.run(hub, parsed.data, call);

  // The host must see this device's edits first, and this device should see what the host then did.
  const { link } = hub;
  const writes = action.method === 'POST';
  if (writes) await link.sync(call.signal);
  try {
    return await callApi(host, { ...action, input: parsed.data, emit: call.emit, signal: call.signal });
  } catch (error) {
    if (!(error instanceof CrewfoldError) || error.code !== 'unreachable') throw error;
    const message = `The host, ${host.name} at ${host.origin}, cannot be reached, and only it can do this.`;
    throw new CrewfoldError('unavailable', 'host-unreachable', message);
  } finally {
    if (writes) await link.sync(call.signal).catch(() => {});
    if (writes) await hub.mirroring?.catchUp(call.signal);
  }
}

/** An action that makes the folder a replica ends when the history has followed the files. */
async function runHere(
  action: Action,
  hub: Hub,
  input: Record<string, unknown>,
  call: Call,
): Promise<unknown> {
  const result = await action.run(hub, input, call);
  if (hub.closed.aborted) await (await call.owner.hub()).mirroring?.catchUp(call.signal);
  return result;
}

const answers = (host: Endpoint): Promise<boolean> =>
  askHead(host).then(
    () => true,
    () => false,
  );
