import { randomUUID } from 'node:crypto';
import { declined, outputLimit } from '../failure.ts';
import { type Driver, type Part, SERVER, TOOL_SECONDS } from './driver.ts';
import { Echoes } from './echoes.ts';
import type { Run } from './run.ts';

interface Message {
  type: string;
  subtype?: string;
  model?: string;
  isReplay?: boolean;
  parent_tool_use_id?: string | null;
  error?: string;
  error_status?: number;
  api_error_status?: number;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  stop_reason?: string;
  usage?: Record<string, number | undefined>;
  message?: { content: { text?: string }[] };
  event?: {
    type: string;
    message?: { model?: string };
    delta?: { text?: string; stop_reason?: string };
    content_block?: { type: string; name?: string };
  };
}

/** Also given as settings, since the `env` in the user's own would beat the environment. */
const ENV = {
  CLAUDE_CODE_MAX_RETRIES: '0',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1',
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1',
  ENABLE_TOOL_SEARCH: 'false',
  MCP_TOOL_TIMEOUT: String(TOOL_SECONDS * 1000),
  // It would give up on a tool that is silent for five minutes, as one is that waits for the user's yes.
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '0',
  // A longer result would be saved to a file, which the model has no tool to read.
  MAX_MCP_OUTPUT_TOKENS: '200000',
};

/** The user's settings are read, since they may hold the provider; `--restricted` would skip them. */
export const claudeCode: Driver = {
  async open(run, { instructions, tools, web, model, effort }) {
    const env = { ...ENV, ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }) };
    const own = web ? ['WebSearch'] : [];
    const args = [
      ...['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json'],
      ...['--include-partial-messages', '--replay-user-messages', '--no-session-persistence'],
      ...['--setting-sources=user', '--strict-mcp-config', '--disable-slash-commands', '--no-chrome'],
      ...['--permission-mode=dontAsk', `--tools=${own}`, `--allowedTools=${[`mcp__${SERVER}`, ...own]}`],
      `--system-prompt-file=${run.file('instructions.md', instructions)}`,
      `--settings=${run.file('settings.json', { disableAllHooks: true, outputStyle: 'default', env })}`,
      `--mcp-config=${run.file('mcp.json', { mcpServers: { [SERVER]: { type: 'http', ...tools } } })}`,
      ...(model ? [`--model=${model}`] : []),
    ];
    if (effort) run.facts.effort = effort;
    const echoes = new Echoes();
    const channel = run.start<Message>(args, env, (message) => read(message, run, echoes));
    const send = (input: Part[]) =>
      channel.send({
        type: 'user',
        uuid: randomUUID(),
        // Without it, `@path` in a message would attach that file.
        client_composed: true,
        message: { role: 'user', content: input.map(blockOf) },
      });
    return {
      takesImages: true,
      prompt(input) {
        send(input);
        return echoes.prompted();
      },
      async steer(input) {
        send(input);
        echoes.steered();
        return true;
      },
      isSignedIn: async () => /"loggedIn":\s*true/.test(await run.output(['auth', 'status'])),
    };
  },
};

const blockOf = (part: Part) =>
  part.type === 'text'
    ? part
    : { type: 'image', source: { type: 'base64', media_type: part.mimeType, data: part.data } };

function read(message: Message, run: Run, echoes: Echoes): void {
  const { type, event, usage = {} } = message;
  if (message.parent_tool_use_id) return;
  if (event?.type === 'message_start') {
    run.reply.startStep();
    if (event.message?.model) run.facts.model = event.message.model;
  } else if (event?.content_block?.type.endsWith('tool_use')) {
    const { name = '' } = event.content_block;
    if (/^web_?search$/i.test(name)) run.outside();
    run.mention(name.startsWith(`mcp__${SERVER}__`));
  } else if (event?.delta?.text) run.text(event.delta.text);
  // It would ask again by itself, and report a second refusal as a bad request.
  else if (event?.delta?.stop_reason === 'refusal') run.fail(declined());
  else if (type === 'user' && message.isReplay) echoes.echoed();
  else if (message.subtype === 'api_retry')
    run.fail(run.explain.refusal('', [message.error, message.error_status]));
  else if (type === 'assistant' && message.error) {
    const words = message.message?.content.map(({ text }) => text).join(' ') ?? '';
    run.fail(
      message.error === 'max_output_tokens' ? outputLimit() : run.explain.refusal(words, message.error),
    );
  } else if (type === 'result') {
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    run.tokens((usage.input_tokens ?? 0) + cached, usage.output_tokens);
    if (message.stop_reason === 'refusal') run.fail(declined());
    else if (!message.is_error) echoes.rested();
    else
      run.fail(
        run.explain.refusal(message.result ?? message.errors?.join(' ') ?? '', message.api_error_status),
      );
  }
}
