import { hashToken, isInvited, replicaWith } from '../device/tokens.ts';
import type { Caller } from '../hub/actions/action.ts';
import type { Owner } from '../hub/owner.ts';

/** Who holds the token in an `Authorization` header. `runToken` is the one that this process gives the CLI. */
export function callerOf(
  { device }: Owner,
  runToken: string,
  header: string | undefined,
): Caller | undefined {
  const token = /^Bearer +(\S+)$/i.exec(header ?? '')?.[1];
  if (!token) return undefined;
  const hash = hashToken(token);
  if ([runToken, device.data.token].some((own) => own && hashToken(own) === hash)) return { kind: 'owner' };
  const replica = replicaWith(device, token);
  if (replica) return { kind: 'replica', device: replica };
  return isInvited(device, token) ? { kind: 'guest', code: token } : undefined;
}
