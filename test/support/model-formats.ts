/** What a request says, whatever its format. */
export interface Prompt {
  system: string;
  /** Only messages that have text; calls and their results are left out. */
  messages: { role: string; text: string }[];
  tools: string[];
  /** Every result so far in this turn, oldest first. */
  toolResults: string[];
}

export interface Reply {
  /** An array is sent as one delta for each piece. */
  text?: string | string[];
  /** A string `input` is sent as it is, so it can be broken JSON. `isOwn` means a CLI's tool, not the hub's. */
  calls?: { name: string; input: unknown; isOwn?: boolean }[];
  /** Sent as `reasoning_content`, in Chat Completions only. */
  reasoning?: string;
  /** Ends the reply as if the output limit was reached. */
  truncated?: boolean;
  /** Ends the reply as a refusal. */
  declined?: boolean;
}

type WireEvent = Record<string, unknown> | string;

export interface Format {
  read(body: Record<string, unknown>): Prompt;
  /** Every reply reports 10 tokens in and 5 out. */
  write(reply: Reply, model: string, index: number): { content: WireEvent[]; finish: WireEvent[] };
}

interface Item {
  type?: string;
  role?: string;
  name?: string;
  text?: string;
  content?: string | Item[] | null;
  output?: string | Item[];
  tools?: Item[];
  function?: { name: string };
}

const itemsOf = (value: unknown): Item[] => (Array.isArray(value) ? value : []);

function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return itemsOf(content)
    .map((item) => item.text ?? '')
    .join('');
}

/** Codex groups an MCP server's tools in a namespace. A tool that the server runs has only a type. */
function namesOf(tool: Item): string | string[] {
  return (
    tool.tools?.map(({ name }) => `${tool.name}__${name}`) ??
    tool.function?.name ??
    tool.name ??
    tool.type ??
    ''
  );
}

function callItem(name: string, id: string) {
  const [, namespace, inner = name] = /^(mcp__.+?)__(.+)$/.exec(name) ?? [];
  return { type: 'function_call', id: `fc_${id}`, call_id: id, name: inner, namespace, arguments: '' };
}

function promptOf(items: Item[], tools: unknown, results: unknown[]): Prompt {
  const withRole = (...roles: string[]) => items.filter(({ role }) => roles.includes(role ?? ''));
  return {
    system: withRole('system', 'developer')
      .map(({ content }) => textOf(content))
      .join('\n'),
    messages: withRole('user', 'assistant')
      .map(({ role = '', content }) => ({ role, text: textOf(content) }))
      .filter(({ text }) => text !== ''),
    tools: itemsOf(tools).flatMap(namesOf),
    toolResults: results.map(textOf),
  };
}

const piecesOf = (reply: Reply) => [reply.text ?? []].flat();

const cutBy = ({ truncated, declined }: Reply, limit: string, refusal: string) =>
  truncated ? limit : declined ? refusal : undefined;

/** Arguments go out in two halves, as real servers split them. */
function callsOf(reply: Reply, index: number) {
  return (reply.calls ?? []).map(({ name, input }, position) => {
    const json = typeof input === 'string' ? input : JSON.stringify(input ?? {});
    const halves = [json.slice(0, json.length >> 1), json.slice(json.length >> 1)];
    return { id: `call_${index}_${position}`, name, json, halves };
  });
}

const messages: Format = {
  read(body) {
    const items = itemsOf(body.messages);
    const results = items
      .flatMap(({ content }) => itemsOf(content))
      .filter(({ type }) => type === 'tool_result');
    const system = { role: 'system', content: textOf(body.system) };
    return promptOf(
      [system, ...items],
      body.tools,
      results.map(({ content }) => content),
    );
  },
  write(reply, model, index) {
    const calls = callsOf(reply, index);
    const texts = piecesOf(reply).map((text) => ({ type: 'text_delta', text }));
    const blocks = [
      ...(texts.length > 0 ? [{ start: { type: 'text', text: '' }, deltas: texts }] : []),
      ...calls.map(({ id, name, halves }) => ({
        start: { type: 'tool_use', id, name, input: {} },
        deltas: halves.map((half) => ({ type: 'input_json_delta', partial_json: half })),
      })),
    ];
    const usage = { input_tokens: 10, output_tokens: 0 };
    const message = { id: `msg_${index}`, type: 'message', role: 'assistant', model, content: [], usage };
    const reason = cutBy(reply, 'max_tokens', 'refusal') ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
    return {
      content: [
        { type: 'message_start', message },
        ...blocks.flatMap(({ start, deltas }, at) => [
          { type: 'content_block_start', index: at, content_block: start },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index: at, delta })),
          { type: 'content_block_stop', index: at },
        ]),
      ],
      finish: [
        { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 5 } },
        { type: 'message_stop' },
      ],
    };
  },
};

const chatCompletions: Format = {
  read(body) {
    const items = itemsOf(body.messages);
    const results = items.filter(({ role }) => role === 'tool').map(({ content }) => content);
    return promptOf(items, body.tools, results);
  },
  write(reply, model, index) {
    const calls = callsOf(reply, index);
    const head = { id: `chatcmpl_${index}`, object: 'chat.completion.chunk', created: 1, model };
    const chunk = (delta: object, reason: string | null = null) => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    return {
      content: [
        chunk({ role: 'assistant', reasoning_content: reply.reasoning }),
        ...piecesOf(reply).map((content) => chunk({ content })),
        ...calls.flatMap(({ id, name, halves }, at) => [
          chunk({ tool_calls: [{ index: at, id, type: 'function', function: { name, arguments: '' } }] }),
          ...halves.map((half) => chunk({ tool_calls: [{ index: at, function: { arguments: half } }] })),
        ]),
      ],
      finish: [
        chunk({}, cutBy(reply, 'length', 'content_filter') ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
        { ...head, choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } },
        '[DONE]',
      ],
    };
  },
};

const responses: Format = {
  read(body) {
    const items = itemsOf(body.input);
    const results = items.filter(({ type }) => type === 'function_call_output').map(({ output }) => output);
    // For its newer models, Codex lists the tools in the input.
    return promptOf(items, body.tools ?? items.flatMap(({ tools = [] }) => tools), results);
  },
  write(reply, model, index) {
    const pieces = piecesOf(reply);
    const content = [{ type: 'output_text', text: pieces.join(''), annotations: [] }];
    const message = {
      item: { type: 'message', id: `msg_${index}`, role: 'assistant', content: [] },
      event: 'response.output_text.delta',
      deltas: pieces,
      whole: { content },
    };
    const outputs = [
      ...(pieces.length > 0 ? [message] : []),
      ...callsOf(reply, index).map(({ id, name, json, halves }) => ({
        item: callItem(name, id),
        event: 'response.function_call_arguments.delta',
        deltas: halves,
        whole: { arguments: json },
      })),
    ];
    const response = { id: `resp_${index}`, created_at: 1, model };
    const ended = { ...response, usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 } };
    const reason = cutBy(reply, 'max_output_tokens', 'content_filter');
    const incomplete = { ...ended, incomplete_details: { reason } };
    return {
      content: [
        { type: 'response.created', response },
        ...outputs.flatMap(({ item, event, deltas, whole }, at) => [
          { type: 'response.output_item.added', output_index: at, item },
          ...deltas.map((delta) => ({ type: event, item_id: item.id, output_index: at, delta })),
          {
            type: 'response.output_item.done',
            output_index: at,
            item: { ...item, ...whole, status: 'completed' },
          },
        ]),
      ],
      finish: [
        reason
          ? { type: 'response.incomplete', response: incomplete }
          : { type: 'response.completed', response: ended },
      ],
    };
  },
};

export const FORMATS = new Map([
  ['/v1/messages', messages],
  ['/v1/chat/completions', chatCompletions],
  ['/v1/responses', responses],
]);
