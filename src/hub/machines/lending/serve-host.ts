import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { WebSocket } from 'ws';
import { offerOf } from '../../../device/offer.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import { failureOf } from '../../api-client.ts';
import type { Hub } from '../../hub.ts';
import { Failure, type Sent } from '../wire/messages.ts';
import { Peer } from '../wire/peer.ts';
import { offeredBrain, offeredBrains, thinking } from './brain.ts';
import { Jobs } from './jobs.ts';
import { working } from './workbench.ts';

/** Does for the host what the offer allows. Resolves once the socket has closed and no process is left. */
export async function serveHost(hub: Hub, socket: WebSocket): Promise<void> {
  const peer = new Peer(
    socket,
    () => new CrewfoldError('unavailable', 'host-unreachable', 'The host is gone.'),
  );
  const jobs = new Jobs(peer, hub.device);
  peer.on({
    think: (sent) => jobs.run(sent.job, thinking(hub, peer, sent)),
    work: (sent) => jobs.run(sent.job, working(hub, peer, sent)),
    async inspect({ brain }) {
      const { settings, problem: known } = offeredBrain(hub, brain);
      const { model, problem = known?.of(brain) } = known ? {} : await hub.brains.inspect(settings);
      return { model, problem: problem && Failure.parse(failureOf(problem)) };
    },
  });
  let told: Sent<'offer'> | undefined;
  const tellOffer = () => {
    const brains = offeredBrains(hub).map(({ settings: { name, kind, model } }) => ({ name, kind, model }));
    const offer = { brains, folders: offerOf(hub.device).folders };
    if (!isDeepStrictEqual(offer, told)) peer.tell('offer', offer);
    told = offer;
  };
  tellOffer();
  const unsubscribe = hub.device.subscribe(tellOffer);
  await once(peer.closed, 'abort');
  unsubscribe();
  await jobs.idle();
}
