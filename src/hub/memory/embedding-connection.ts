import { type Connection, connectionOf } from '../../brains/connection.ts';
import { BrainFailure } from '../../brains/failure.ts';
import type { EmbeddingSettings } from '../../device/device.ts';
import { serverFailure } from '../../team/memory/embeddings/client.ts';
import type { Hub } from '../hub.ts';

/** By the rules for a brain's URL and key. Ollama's own routes stand for its compatible one. */
export function connectionFor({ options, secrets }: Hub, settings: EmbeddingSettings): Connection {
  const url = new URL(settings.url);
  url.pathname = url.pathname
    .replace(/^\/api\/embed(dings)?\/*$/, '')
    .replace(/\/embeddings\/*$/, '/chat/completions');
  const brain = { ...settings, url: url.href, name: 'embeddings', kind: 'openai-compatible' } as const;
  const connection = connectionOf(brain, options.env, (name) => secrets.get(name));
  if (connection instanceof BrainFailure) throw serverFailure(connection.message);
  connection.endpoint.pathname = connection.endpoint.pathname.replace(/chat\/completions$/, 'embeddings');
  return connection;
}
