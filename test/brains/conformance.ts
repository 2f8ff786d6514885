import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import type { BrainRequest } from '../../src/brains/brain.ts';
import type { BrainSettings, Environment } from '../../src/brains/settings.ts';
import type { ModelRequest, Script, Step } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';
import {
  brainsOf,
  call,
  KEY,
  Mailbox,
  outcomeOf,
  PICTURE,
  processesIn,
  requestOf,
  serve,
  tool,
} from './harness.ts';

export interface Subject {
  /** Points the brain at a model server, with `KEY` as its key. */
  prepare(url: string, home: string): { settings: BrainSettings; env: Environment };
  /** How the user names a second model, and the id that the server then gets. */
  otherModel: [asked: string, sent: string];
  steers: boolean;
  countsTokens: boolean;
  /** It asks its model to go on from where a reply broke off. */
  resumes?: boolean;
  /** It does not pass on a server's `Retry-After`. */
  hidesWait?: boolean;
}

/** OpenCode goes on asking until the order to stop reaches it, and a scripted server answers at once. */
const FEW = 12;

/** The ways in which the CLIs' own tools would write the file. */
export const writesTo = (path: string) => [
  ...['Write', 'write'].map((name) => ({
    name,
    input: { file_path: path, filePath: path, path, content: 'x' },
  })),
  ...['Bash', 'bash', 'exec_command'].map((name) => ({
    name,
    input: { command: `echo x > ${path}`, cmd: `echo x > ${path}`, description: 'Write' },
  })),
  { name: 'apply_patch', input: { input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` } },
];

export const LIMITED: Step = { fail: { status: 429, headers: { 'retry-after': '3600' } } };

/** Codex adds three tools that read an MCP server's resources, and the hub adds one for long results. */
export const toolsOf = (request: ModelRequest | undefined) =>
  request?.tools.filter((name) => !/(list|read)_mcp_resource|read_more$/.test(name));

const dialogOf = (request: ModelRequest | undefined) => request?.messages.map(({ text }) => text).join('\n');

/** What every driver promises. */
export function conformance(subject: Subject): void {
  async function setUp(script: Script | Step[]) {
    const server = await serve(script);
    const [home, folder] = [tempFolder(), tempFolder()];
    const { settings, env } = subject.prepare(server.url, home);
    const brains = brainsOf([settings], { env, folder });
    const run = async (request: Partial<BrainRequest> = {}) => {
      const outcome = await outcomeOf(brains.think([settings.name], requestOf(request)));
      expect(processesIn(folder)).toEqual([]);
      expect(readdirSync(folder).filter((name) => name.startsWith('turn-'))).toEqual([]);
      await expect.poll(() => server.open).toBe(0);
      return outcome;
    };
    return { server, run };
  }

  test('shows its model the instructions, the dialog and images, and says how it thought', async () => {
    const { server, run } = await setUp([{ text: ['Привет', ', \u2028', '世界'] }]);
    const [exactModel, sent] = subject.otherModel;
    const { text, events, error } = await run({
      ...{ instructions: 'Be brief. {env:HOME} stays.', exactModel, effort: 'high' },
      messages: [
        { role: 'user', text: '/help One' },
        { role: 'assistant', text: 'Two' },
        { role: 'user', text: 'Three', images: [PICTURE] },
      ],
    });
    expect({ text, error }).toEqual({ text: 'Привет, \u2028世界', error: undefined });
    expect(events.at(-1)).toMatchObject({
      ...{ type: 'done', model: expect.stringContaining(sent), effort: 'high' },
      ...(subject.countsTokens && { inputTokens: 10, outputTokens: 5 }),
    });
    expect(server.requests).toMatchObject([{ model: sent }]);
    const [request] = server.requests;
    expect(request?.system).toMatch(/Be brief\. \{env:HOME\} stays\.\n\nYou are thinking on .* high effort/);
    expect(toolsOf(request)).toEqual([]);
    expect(dialogOf(request)).toMatch(/\/help One.*Two.*Three/s);
    expect(JSON.stringify(request?.body)).toContain('iVBORw0KGgo');
    expect(JSON.stringify(request?.body)).toMatch(/effort":"high"/);
  });

  test("runs the hub's tools, tells the model of wrong arguments, and refuses every other tool", async () => {
    const target = join(tempFolder(), 'written');
    const wrong = { name: 'note', input: { tag: 'no text' } };
    const steps = [
      { text: 'One.', calls: [call('a')] },
      { calls: [wrong, ...writesTo(target)] },
      { text: 'Two.' },
    ];
    const { server, run } = await setUp(steps);
    const notes: unknown[] = [];
    const { text, events, error } = await run({
      exactModel: subject.otherModel[0],
      tools: [tool(async (input) => `noted ${notes.push(input)}`)],
    });
    expect({ text, error, notes }).toEqual({
      text: 'One.\n\nTwo.',
      error: undefined,
      notes: [{ text: 'a' }],
    });
    expect(events.slice(1, 3)).toEqual([
      { type: 'text', text: 'One.' },
      { type: 'tool', ...call('a') },
    ]);
    expect(toolsOf(server.requests[0])).toEqual([expect.stringMatching(/note$/)]);
    expect(server.requests[2]?.toolResults).toHaveLength(8);
    expect(server.requests[2]?.toolResults).toEqual(
      expect.arrayContaining([
        expect.stringContaining('noted 1'),
        expect.stringMatching(/(arguments|args|valid).*text/is),
      ]),
    );
    expect(existsSync(target)).toBe(false);
    if (subject.countsTokens) expect(events.at(-1)).toMatchObject({ inputTokens: 30, outputTokens: 15 });
  });

  test('lets its model read all of a long result', async () => {
    const { server, run } = await setUp(({ toolResults: results }) => {
      const part = /read_more with part (\d+)/.exec(results.at(-1) ?? '')?.[1];
      if (results.length === 0) return { calls: [call('a')] };
      return part ? { calls: [{ name: 'read_more', input: { part: Number(part) } }] } : { text: 'Read' };
    });
    await run({ tools: [tool(async () => 'a 面 line\n'.repeat(10_000))] });
    expect(server.requests.at(-1)?.toolResults.join('').match(/面/g)).toHaveLength(10_000);
  });

  test('shows its model every message that it takes in mid-turn, once', async () => {
    const steering = new Mailbox();
    const sent = [
      ['Also eggs', 'And rice'],
      ['And milk', 'And plums'],
    ];
    const { server, run } = await setUp(async ({ index }) => {
      for (const text of sent[index] ?? []) {
        steering.send(text);
        await new Promise(setImmediate);
      }
      return index === 0 ? { calls: [call('a')] } : { text: 'Done' };
    });
    expect((await run({ steering, tools: [tool(async () => 'noted')] })).error).toBeUndefined();
    const last = JSON.stringify(server.requests.at(-1)?.body);
    const left = steering.waiting.map(({ text }) => text);
    expect(left.includes('Also eggs')).toBe(!subject.steers);
    for (const text of sent.flat()) expect(last.split(text).length - 1).toBe(left.includes(text) ? 0 : 1);
  });

  test.each<[string, Step, RegExp]>([
    [
      'a rate limit of an hour',
      LIMITED,
      subject.hidesWait ? /rate limit.*later/ : /rate limit.* in 3\d{3} s/,
    ],
    ['a refused key', { fail: { status: 401, message: `Incorrect API key ${KEY}` } }, /refused/],
    ['a server error', { fail: { status: 500, message: `Broken ${KEY}` } }, /Try again later/],
  ])('gives up at once on %s', async (_, step, cause) => {
    const { run } = await setUp(() => step);
    const { error } = await run();
    expect(error?.message).toMatch(cause);
    expect(inspect(error, { depth: null })).not.toContain(KEY);
  });

  test.each<[string, Step, string]>([
    ['with no finish event', { text: 'Part', fail: 'end-early' }, 'brain-cut-off'],
    ['at the output limit', { text: 'Part', truncated: true }, 'brain-output-limit'],
    ['in a refusal', { text: 'Part', declined: true }, 'brain-declined'],
  ])('names the cause within a few requests when a reply ends %s', async (_, step, code) => {
    const { server, run } = await setUp(() => step);
    const { text, error } = await run();
    expect(error?.code).toBe(code);
    expect(server.requests.length).toBeLessThanOrEqual(FEW);
    const times = subject.resumes && !step.declined ? server.requests.length : 1;
    expect(text).toBe(Array(times).fill('Part').join('\n\n'));
  });

  test('gives up within a few requests when a stream ends with nothing in it', async () => {
    const { server, run } = await setUp(() => ({ fail: 'end-early' }));
    // Kimi does not tell this from an empty reply, which it counts as the server's error.
    expect((await run()).error?.code).toMatch(/^brain-(cut-off|server-error)$/);
    expect(server.requests.length).toBeLessThanOrEqual(FEW);
  });

  test('lets a running tool finish when it is stopped, and starts no other', async () => {
    const { run } = await setUp([{ calls: [call('a'), call('b')] }]);
    const stop = new AbortController();
    const finished: unknown[] = [];
    const aborting = tool(async (input) => {
      stop.abort();
      await new Promise(setImmediate);
      return String(finished.push(input));
    });
    expect((await run({ tools: [aborting], signal: stop.signal })).error?.code).toBe('brain-aborted');
    expect(finished).toHaveLength(1);
  });

  test('hangs up on a silent model when it is stopped', async () => {
    const stop = new AbortController();
    const { run } = await setUp(() => {
      stop.abort();
      return { fail: 'hang' };
    });
    expect((await run({ signal: stop.signal })).error?.code).toBe('brain-aborted');
  });
}
