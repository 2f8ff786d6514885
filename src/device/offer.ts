import { CrewfoldError } from '../engine/errors.ts';
import type { Device, Offer } from './device.ts';

/** Of brains, and of folders. */
export const MOST_OFFERED = 100;

/** What this device offers now. An offer is made to one host, so joining another offers that one nothing. */
export function offerOf({ data: { offer, link } }: Device): Offer {
  return offer && offer.host === link?.device
    ? { brains: offer.brains, folders: offer.folders }
    : { brains: [], folders: [] };
}

export function setOffer(device: Device, given: Offer): Offer {
  const offer = { brains: [...new Set(given.brains)], folders: [...new Set(given.folders)] };
  if (Math.max(offer.brains.length, offer.folders.length) > MOST_OFFERED) {
    const message = `A machine can offer ${MOST_OFFERED} brains and ${MOST_OFFERED} folders. A folder includes those below it.`;
    throw new CrewfoldError('usage', 'offer-too-large', message);
  }
  const host = device.data.link?.device;
  device.update({ offer: host === undefined || isEmpty(offer) ? undefined : { ...offer, host } });
  return offer;
}

export const isEmpty = ({ brains, folders }: Offer): boolean => brains.length + folders.length === 0;

/** The path has its links resolved. An offer shows its own machine's separator, which need not be this one's. */
export const offersFolder = ({ folders }: Offer, path: string): boolean =>
  folders.some(
    (folder) => path === folder || path.startsWith(folder + (folder.startsWith('/') ? '/' : '\\')),
  );
