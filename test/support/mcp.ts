import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { CLI, type TestDevice } from './crewfold.ts';

/** The SDK's own client, connected to `crewfold mcp` on the device's folder. */
export async function connect(
  { root, env }: TestDevice,
  { name = 'Desk App', flags = [], ...options }: { name?: string; flags?: string[] } & ClientOptions = {},
) {
  const args = [CLI, '--data', root, 'mcp', ...flags];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'pipe' });
  const client = new Client({ name, version: '1' }, options);
  const trouble: string[] = [];
  client.onerror = (error) => trouble.push(error.message);
  transport.stderr?.on('data', (text) => /Warning/.test(text) && trouble.push(String(text)));
  await client.connect(transport);
  onTestFinished(async () => {
    await client.close();
    expect(trouble).toEqual([]);
  });
  const answerOf =
    (fails: boolean) =>
    async (name: string, input: Record<string, unknown> = {}) => {
      const { content, isError = false } = await client.callTool({ name, arguments: input });
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      expect(isError, text).toBe(fails);
      return text;
    };
  return { client, call: answerOf(false), refusal: answerOf(true) };
}

/** The last turn that an answer names. */
export const turnIn = (answer: string): string => String(answer.match(/\bt-[\da-f]{10}/g)?.at(-1));
