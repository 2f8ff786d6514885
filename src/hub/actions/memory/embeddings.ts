import { z } from 'zod';
import { EmbeddingSettings } from '../../../device/device.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import type { Hub } from '../../hub.ts';
import { embeddingsOf } from '../../memory/embedding.ts';
import { defineAction } from '../action.ts';

const Status = z.object({
  on: z.boolean(),
  ...EmbeddingSettings.partial().shape,
  dimensions: z.int().optional(),
  embedded: z.int().optional().describe('The facts that have a vector.'),
  pending: z.int().optional().describe('Those that wait for one.'),
  skipped: z.int().optional().describe('Those that hold a secret, or that the server refuses.'),
  problem: z.string().optional().describe("Why this hub's last request failed."),
});

async function statusOf(hub: Hub): Promise<z.input<typeof Status>> {
  const embeddings = await embeddingsOf(hub);
  if (!embeddings) return { on: false };
  const { cache, settings } = embeddings;
  await cache.refresh();
  return {
    on: true,
    ...settings,
    dimensions: cache.dimensions,
    ...cache.counts(),
    problem: embeddings.problem,
  };
}

const embeddings = defineAction({
  method: 'GET',
  route: 'memory/embeddings',
  summary: "Show this device's embedding endpoint, and how many facts have a vector. No server is called.",
  input: z.object({}),
  output: Status,
  run: statusOf,
});

const setEmbeddings = defineAction({
  method: 'POST',
  route: 'memory/embeddings/set',
  summary: "Set this device's embedding endpoint. The text of facts and of messages is sent to it.",
  input: EmbeddingSettings,
  output: Status,
  run(hub, settings) {
    hub.device.update({ embeddings: settings });
    return statusOf(hub);
  },
});

const embeddingsOff = defineAction({
  method: 'POST',
  route: 'memory/embeddings/off',
  summary: "Remove this device's embedding endpoint, and its vectors.",
  input: z.object({}),
  output: Status,
  async run(hub) {
    hub.device.update({ embeddings: undefined });
    const status = await statusOf(hub);
    await (await import('../../../team/memory/embeddings/vector-cache.ts')).dropVectors(hub.state);
    return status;
  },
});

const embed = defineAction({
  method: 'POST',
  route: 'memory/embed',
  summary: 'Check the embedding server, and make the vectors that are missing now.',
  input: z.object({}),
  output: Status,
  async run(hub, _input, { signal, emit }) {
    const embeddings = await embeddingsOf(hub);
    const message = 'No embedding server is set. See `crewfold memory embeddings --help`.';
    if (!embeddings) throw new CrewfoldError('failed', 'no-embeddings', message);
    await embeddings.catchUp(signal, (filesLeft) => emit?.({ type: 'progress', filesLeft }));
    return statusOf(hub);
  },
});

export const embeddingActions = { embeddings, setEmbeddings, embeddingsOff, embed };
