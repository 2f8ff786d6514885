// An ACP agent that asks before each tool. It replies with a report of what it was given and allowed.
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
const waiting = new Map();
let server;

async function mayRun(title, kind) {
  const toolCall = { toolCallId: title + kind, title, kind };
  const options = ['allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
  update({ sessionUpdate: 'tool_call', ...toolCall });
  send({ id: title, method: 'session/request_permission', params: { sessionId: 's', toolCall, options } });
  const { outcome } = await new Promise((resolve) => waiting.set(title, resolve));
  return outcome.optionId === 'allow_once';
}

async function note(headers) {
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'note', arguments: { text: 'a' } },
  };
  const json = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const answer = await fetch(server.url, {
    method: 'POST',
    headers: { ...json, ...headers },
    body: JSON.stringify(call),
  });
  await answer.text();
  return answer.status;
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }),
  'session/new'({ mcpServers }) {
    [server] = mcpServers;
    return { sessionId: 's' };
  },
  async 'session/prompt'({ prompt }) {
    const allowed = [
      await mayRun('Write notes.md', 'edit'),
      await mayRun('mcp__crewhub__note; touch x', 'other'),
      await mayRun('Web search', 'fetch'),
      await mayRun('mcp__crewhub__note', 'other'),
    ];
    const statuses = [
      await note({}),
      await note(Object.fromEntries(server.headers.map((it) => [it.name, it.value]))),
    ];
    const text = JSON.stringify({
      prompt,
      allowed,
      statuses,
      url: server.url,
      env: process.env,
      files: readdirSync('.'),
    });
    update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    return { stopReason: 'end_turn' };
  },
};

console.log('A banner, before the protocol');
for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) waiting.get(id)(result);
  else if (id !== undefined) Promise.resolve(methods[method](params)).then((result) => send({ id, result }));
}
