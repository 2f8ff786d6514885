import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brainsOf, call, outcomeOf, requestOf, serve, tool } from '../brains/harness.ts';
import type { Step } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';
import { CLIS, signIn } from './clis.ts';

async function turn(name: string, steps: Step[]) {
  const [server, home] = [await serve(steps), tempFolder()];
  const [env] = CLIS.filter((cli) => cli.name === name).map((cli) => signIn(cli, server.url, home).env);
  const request = requestOf({ web: true, tools: [tool(async () => 'noted')] });
  const { events } = await outcomeOf(brainsOf([], { env }).think([name], request));
  return events.map(({ type }) => type);
}

/** A Responses stream of items that scripted replies do not have. */
function responding(...items: object[]): Step {
  const events = [
    ...items.flatMap((item) =>
      ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, item })),
    ),
    { type: 'response.completed', response: { id: 'resp_raw' } },
  ];
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  return { fail: { status: 200, body, headers: { 'content-type': 'text/event-stream' } } };
}

test("Claude Code's web search is reported before the tool that follows it", async () => {
  const search = { name: 'WebSearch', input: { query: 'basil' } };
  const steps = [{ calls: [search, call('a')] }, { text: 'Results' }, { text: 'Done' }];
  expect(await turn('claude-code', steps)).toEqual(['brain', 'outside', 'tool', 'text', 'done']);
});

test("Codex's web search is reported before the tool that follows it, and its patch is refused", async () => {
  const target = join(tempFolder(), 'written');
  const patch = `*** Begin Patch\n*** Add File: ${target}\n+x\n*** End Patch`;
  const step = responding(
    { type: 'web_search_call', id: 'ws_1', status: 'completed', action: { type: 'search', query: 'basil' } },
    {
      type: 'function_call',
      call_id: 'a',
      namespace: 'mcp__crewhub',
      name: 'note',
      arguments: '{"text":"a"}',
    },
    { type: 'custom_tool_call', call_id: 'b', name: 'apply_patch', input: patch },
  );
  expect(await turn('codex', [step, { text: 'Done' }])).toEqual(['brain', 'outside', 'tool', 'text', 'done']);
  expect(existsSync(target)).toBe(false);
});
