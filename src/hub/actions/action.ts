import type { z } from 'zod';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import type { TurnEvent } from '../../team/turns/audience.ts';
import { callApi, type Endpoint } from '../api-client.ts';
import { askHead } from '../history/host-calls.ts';
import type { Hub } from '../hub.ts';
import type { Claim } from '../role.ts';
import { concealInput } from '../vault/conceal-input.ts';
import type { TaskActionEvent } from './tasks.ts';

export type ActionEvent = TurnEvent | TaskActionEvent | { type: 'progress'; filesLeft: number };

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
  /** Fields of typed text. Their secrets go to this device's vault before the action or the host sees them. */
  readonly conceals?: readonly string[];
  /** By default the owner alone. */
  readonly callers?: readonly Caller['kind'][];
  /** A replica hands it to its host, and replicas may call it. */
  readonly onHost?: boolean;
  /** With `onHost`: while the host is away, a replica answers from its mirror of the history. */
  readonly mirrored?: boolean;
  /** It can put messages in the outbox. With no hub running, the command stays until they are answered. */
  readonly startsTurns?: boolean;
  /** With `onHost`: what a replica hands over in place of the input. */
  forHost?(hub: Hub, input: z.output<Input>, call: Call): Promise<z.output<Input>>;
  /** With `onHost`: what a replica does while the host is away. The host may have got the request all the same. */
  whileAway?(hub: Hub, input: z.output<Input>): Promise<z.input<Output>>;
  run(hub: Hub, input: z.output<Input>, call: Call): z.input<Output> | Promise<z.input<Output>>;
}

export const defineAction = <Input extends z.ZodObject, Output extends z.ZodType>(
  action: Action<Input, Output>,
) => action;

export async function perform(action: Action, hub: Hub, given: unknown, call: Call): Promise<unknown> {
  const callers = action.callers ?? (action.onHost ? ['owner', 'replica'] : ['owner']);
  if (!callers.includes(call.caller.kind))
    throw new CrewfoldError('failed', 'forbidden', 'This token may not do that.');
  const safe = action.conceals ? await concealInput(hub.secrets, given, action.conceals) : given;
  const checked = parsed(action.input, safe);
  const host = hub.device.data.link;
  if (!action.onHost || hub.role !== 'replica' || !host) return runHere(action, hub, checked, call);
  if (action.mirrored && !(await answers(host))) return action.run(hub, checked, call);

  const input = (await action.forHost?.(hub, checked, call)) ?? checked;
  return forward(action, hub, host, input, call).catch((error) => {
    const isAway = ['host-unreachable', 'host-paused', 'disconnected'].includes(codeOf(error) ?? '');
    if (!isAway || !action.whileAway) throw error;
    call.emit?.({ type: 'warning', message: messageOf(error) });
    return action.whileAway(hub, input);
  });
}

/** The host must see this device's edits first, and this device should see what the host then did. */
async function forward(action: Action, hub: Hub, host: Endpoint, input: Record<string, unknown>, call: Call) {
  const { link } = hub;
  const writes = action.method === 'POST';
  if (writes) await link?.sync(call.signal);
  try {
    return await callApi(host, { ...action, input, emit: call.emit, signal: call.signal });
  } catch (error) {
    if (!(error instanceof CrewfoldError) || error.code !== 'unreachable') throw error;
    const message = `The host, ${host.name} at ${host.origin}, cannot be reached, and only it can do this.`;
    throw new CrewfoldError('unavailable', 'host-unreachable', message);
  } finally {
    if (writes) await link?.sync(call.signal).catch(() => {});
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
  const answerRest = async () => {
    if (action.startsTurns && hub.role === 'host' && hub.options.mode === 'write') await hub.finishWork();
  };
  const result = await (async () => action.run(hub, input, call))().finally(answerRest);
  if (hub.closed.aborted) await (await call.owner.hub()).mirroring?.catchUp(call.signal);
  return result;
}

const answers = (host: Endpoint): Promise<boolean> =>
  askHead(host).then(
    () => true,
    () => false,
  );
