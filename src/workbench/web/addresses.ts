import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { CrewfoldError } from '../../engine/errors.ts';

export type Resolver = (host: string) => Promise<LookupAddress[]>;

export const systemResolver: Resolver = (host) => lookup(host, { all: true });

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

/** An IPv6 address that stands for an IPv4 one counts as that. */
export function isPublic(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address.kind() === 'ipv4') return address.range() === 'unicast';
  if (address.match(NAT64)) return isPublic(address.toByteArray().slice(12).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6);
}

/** The only addresses that the request may connect to, so a name cannot change its meaning after the check. */
export async function addressesOf(url: URL, resolve: Resolver, isAllowed: boolean): Promise<LookupAddress[]> {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const addresses = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host);
  if (isAllowed || addresses.every(({ address }) => isPublic(address))) return addresses;
  const { origin } = url;
  const message = `${origin} is a private or local address, so it was not fetched. The user can allow it with \`crewfold approve --address ${origin}\`.`;
  throw new CrewfoldError('failed', 'private-address', message, { origin });
}
