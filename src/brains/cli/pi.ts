import { declined, outputLimit, retryAfter } from '../failure.ts';
import { type Brief, type Driver, type Part, SERVER, TOOL_SECONDS } from './driver.ts';
import { Echoes } from './echoes.ts';
import type { Run } from './run.ts';

interface Message {
  type: string;
  success?: boolean;
  error?: string;
  toolName?: string;
  statusKey?: string;
  statusText?: string;
  data?: { model?: { id: string; provider: string; input?: string[] }; thinkingLevel?: string };
  assistantMessageEvent?: { type: string; delta?: string };
  message?: {
    role: string;
    stopReason?: string;
    rawStopReason?: string;
    errorMessage?: string;
    usage?: { input: number; output: number; cacheRead: number; cacheWrite: number };
  };
}

/** The providers' own reasons, which Pi counts as errors. */
const DECLINED = /refusal|content_filter|safety|prohibited_content/i;

const WAIT = 'crewfold-retry-after';

export const pi: Driver = {
  async open(run, brief) {
    const { instructions, model, effort } = brief;
    const args = [
      ...['--mode', 'rpc', '--no-session', '--no-approve', '--no-context-files', '--no-skills'],
      ...['--no-prompt-templates', '--no-themes', '--no-extensions'],
      ...['--extension', run.file('tools.ts', extension(brief)), '--tools', `mcp__${SERVER}__*`],
      ...['--system-prompt', run.file('instructions.md', instructions)],
      // Otherwise the user's APPEND_SYSTEM.md follows the instructions.
      ...['--append-system-prompt', run.file('nothing.md', '')],
      ...(model ? ['--model', model] : []),
      ...(effort ? ['--thinking', effort === 'none' ? 'off' : effort] : []),
    ];
    const echoes = new Echoes();
    let wait: number | undefined;
    const channel = run.start<Message>(args, {}, (message) => {
      if (message.statusKey === WAIT) wait = retryAfter(message.statusText);
      else read(message, run, echoes, wait);
    });
    const { data: state } = await channel.ask({ type: 'get_state' });
    if (!state?.model || state.model.provider === 'unknown') throw run.explain.signedOut();
    Object.assign(run.facts, { model: state.model.id, effort: state.thinkingLevel });

    const send = async (input: Part[]) => {
      const message = input.map((part) => (part.type === 'text' ? part.text : '')).join('');
      const images = input.filter((part) => part.type === 'image');
      // Unlike `steer`, this starts a run if the last one has just ended.
      const { success, error } = await channel.ask({
        type: 'prompt',
        streamingBehavior: 'steer',
        message,
        images,
      });
      if (!success) run.fail(run.explain.refusal(error ?? ''));
    };
    let accepted = Promise.resolve();
    return {
      takesImages: state.model.input?.includes('image') ?? false,
      prompt(input) {
        accepted = send(input);
        return echoes.prompted();
      },
      async steer(input) {
        echoes.steered();
        accepted = accepted.then(() => send(input));
        return true;
      },
    };
  },
};

/**
 * Pi's own MCP support, with the hub's server in place of those in the user's `mcp.json`. Only an extension sees
 * `Retry-After`, so this one passes it on as a status.
 */
function extension({ tools }: Brief): string {
  const server = { ...tools, exposure: 'direct', timeout: TOOL_SECONDS };
  return `import { createMcpExtension } from '@earendil-works/pi-coding-agent';
export default async function (pi) {
  await createMcpExtension({ loadConfig: () => ({ servers: [], errors: [] }) })(pi);
  pi.registerMcpServer('${SERVER}', ${JSON.stringify(server)});
  pi.on('after_provider_response', ({ headers }, { ui }) => ui.setStatus('${WAIT}', headers['retry-after']));
}
`;
}

function read(
  { type, message, assistantMessageEvent: event, toolName }: Message,
  run: Run,
  echoes: Echoes,
  wait: number | undefined,
): void {
  if (event?.type === 'text_delta') run.text(event.delta ?? '');
  else if (type === 'tool_execution_start') run.mention(!!toolName?.startsWith(`mcp__${SERVER}__`));
  else if (type === 'agent_settled') echoes.rested();
  else if (type === 'message_end' && message?.role === 'user') echoes.echoed();
  else if (type === 'message_end' && message?.role === 'assistant') {
    const { usage, stopReason, rawStopReason = '', errorMessage = '' } = message;
    run.reply.startStep();
    if (usage) run.tokens(usage.input + usage.cacheRead + usage.cacheWrite, usage.output);
    if (stopReason === 'error' && DECLINED.test(rawStopReason)) run.fail(declined());
    // The first error ends the run, because `set_auto_retry` would rewrite the user's settings.
    else if (stopReason === 'error' || stopReason === 'aborted')
      run.fail(run.explain.refusal(errorMessage, '', wait));
    else if (stopReason === 'length') run.fail(outputLimit());
  }
}
