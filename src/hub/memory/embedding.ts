import { once } from 'node:events';
import type { Hub } from '../hub.ts';
import type { Embeddings } from './embeddings.ts';

const opened = new WeakMap<Hub, Embeddings>();

/** For the endpoint that is set now. With none, nothing is loaded. */
export async function embeddingsOf(hub: Hub): Promise<Embeddings | undefined> {
  const module = hub.device.data.embeddings && (await import('./embeddings.ts'));
  const settings = hub.device.data.embeddings;
  if (opened.get(hub)?.settings !== settings) {
    opened.get(hub)?.close();
    opened.delete(hub);
    if (module && settings) opened.set(hub, new module.Embeddings(hub, settings));
  }
  return opened.get(hub);
}

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export async function keepEmbeddings(hub: Hub): Promise<void> {
  const keepUp = async () => (await embeddingsOf(hub))?.keepUp();
  const stops = [hub.device.subscribe(keepUp), hub.team.views.collection('facts').subscribe(keepUp)];
  await keepUp();
  if (!hub.halted.aborted) await once(hub.halted, 'abort');
  for (const stop of stops) stop();
}
