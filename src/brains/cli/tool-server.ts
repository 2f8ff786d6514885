import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import type { BrainTool } from '../brain.ts';
import { schemaOf } from '../tools.ts';
import { type Brief, SERVER } from './driver.ts';
import type { Run } from './run.ts';

/** Serves one turn's tools over MCP, on loopback and behind a token of its own, until the run ends. */
export async function serveTools(tools: BrainTool[], run: Run): Promise<Brief['tools']> {
  const token = randomBytes(32).toString('base64url');
  const authorization = `Bearer ${token}`;
  run.explain.hide(token);
  const listed = tools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: { ...schemaOf(tool), type: 'object' as const },
  }));
  const mcp = createMcpHandler(() => {
    const server = new Server({ name: SERVER, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: listed }));
    server.setRequestHandler('tools/call', async ({ params }) => {
      const { text, isError } = await run.call({ name: params.name, input: params.arguments ?? {} });
      return { content: [{ type: 'text', text }], isError };
    });
    return server;
  });
  const answer = (request: Request) => {
    const [given, expected] = [
      Buffer.from(request.headers.get('authorization') ?? ''),
      Buffer.from(authorization),
    ];
    const isAllowed = given.length === expected.length && timingSafeEqual(given, expected);
    return isAllowed ? mcp.fetch(request) : new Response(null, { status: 401 });
  };
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  const close = () => {
    server.close();
    server.closeAllConnections();
    mcp.close().catch(() => {});
  };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  if (run.ended.aborted) close();
  else run.ended.addEventListener('abort', close);
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}/mcp`, headers: { Authorization: authorization } };
}
