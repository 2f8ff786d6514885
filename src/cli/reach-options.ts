import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { Reach } from '../device/device.ts';
import { DEFAULT_TLS_PORT } from '../device/reach.ts';
import { CrewfoldError } from '../engine/errors.ts';

/** `false` comes from a flag's `--no-` form. */
interface ReachFlags {
  listen?: Reach['listen'] | false;
  tlsCert?: string | false;
  tlsKey?: string;
  publicUrl?: string | false;
}

/** What the flags of `serve` change about how other machines reach the hub. */
export function reachOf({ listen, tlsCert, tlsKey, publicUrl }: ReachFlags): Reach {
  if (Boolean(tlsCert) !== Boolean(tlsKey))
    throw new CrewfoldError('usage', 'bad-input', 'Give --tls-cert and --tls-key together.');
  const reach: Reach = {};
  if (listen !== undefined) reach.listen = listen || undefined;
  if (publicUrl !== undefined) reach.publicUrl = publicUrl || undefined;
  if (tlsCert !== undefined)
    reach.tls = tlsCert && tlsKey ? { cert: resolve(tlsCert), key: resolve(tlsKey) } : undefined;
  return reach;
}

export function parseAddress(typed: string): NonNullable<Reach['listen']> {
  const [, name, bracketed, port = DEFAULT_TLS_PORT] =
    /^(?:([\w.-]+)|\[([\da-f:]+)\])(?::(\d+))?$/i.exec(isIPv6(typed) ? `[${typed}]` : typed) ?? [];
  const host = name ?? bracketed;
  // The system would read a bare number, meant as a port, as an address.
  if (host && !/^\d+$/.test(host) && Number(port) <= 65535) return { host, port: Number(port) };
  throw new InvalidArgumentError(
    'Use an address of this machine, or 0.0.0.0 for all, with an optional :port.',
  );
}

export function parsePublicUrl(typed: string): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (url?.protocol === 'https:' && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError('Use an HTTPS origin with no path, such as https://team.example.com.');
}
