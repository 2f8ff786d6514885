import { defaultSettingsMiddleware, type LanguageModelMiddleware, wrapLanguageModel } from 'ai';
import type { Connection } from '../connection.ts';

type Model = ReturnType<typeof wrapLanguageModel>;

/** The SDK prints a provider's warnings, and its only switch for that is a global. */
const withoutWarnings: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    const result = await doStream();
    const stream: typeof result.stream = result.stream.pipeThrough(
      new TransformStream({
        transform: (part, out) =>
          out.enqueue(part.type === 'stream-start' ? { ...part, warnings: [] } : part),
      }),
    );
    return { ...result, stream };
  },
};

/** Ends a prefix that Anthropic should cache. The other APIs find theirs unasked, and ignore this. */
export const CACHED = { providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } } };

/** Each provider reads its own part. OpenAI's would drop the effort in silence for a model that it does not know. */
export const effortOptions = (effort: string) => ({
  anthropic: { effort },
  openai: { reasoningEffort: effort, forceReasoning: true },
  compatible: { reasoningEffort: effort },
});

/** Loads the one provider that the connection needs. */
export async function loadModel(connection: Connection, id: string, send: typeof fetch): Promise<Model> {
  return wrapLanguageModel({ model: await providerModel(connection, id, send), middleware: withoutWarnings });
}

async function providerModel(connection: Connection, id: string, send: typeof fetch): Promise<Model> {
  // Given no URL or no key, a provider would take one from process.env.
  const options = { baseURL: connection.endpoint.origin, apiKey: connection.key ?? 'none', fetch: send };
  switch (connection.kind) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return createAnthropic(options)(id);
    }
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      return wrapLanguageModel({
        model: createOpenAI(options).responses(id),
        middleware: defaultSettingsMiddleware({
          settings: { providerOptions: { openai: { store: false } } },
        }),
      });
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({
        ...options,
        name: 'compatible',
        apiKey: connection.key,
        includeUsage: true,
        transformRequestBody: /deepseek/i.test(id) ? withReasoningContent : undefined,
      })(id);
    }
  }
}

/**
 * DeepSeek's thinking mode rejects an assistant message that lacks the field, and some of its models an
 * empty one. A transcript keeps no reasoning, so earlier replies get a space.
 */
function withReasoningContent(body: Record<string, unknown>): Record<string, unknown> {
  const messages = (body.messages as { role: string }[]).map((message) =>
    message.role === 'assistant' ? { reasoning_content: ' ', ...message } : message,
  );
  return { ...body, messages };
}
