import { setImmediate } from 'node:timers/promises';
import {
  type ClientContext,
  type InitializeResponse,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
} from '@agentclientprotocol/sdk';
import { BrainFailure, declined, outputLimit } from '../failure.ts';
import type { Environment } from '../settings.ts';
import { connect, explained } from './acp-client.ts';
import { configure } from './acp-options.ts';
import { type Brief, type Driver, type Part, SERVER, type Session } from './driver.ts';
import type { Run } from './run.ts';

/** What the protocol leaves to each agent. */
export interface Launch {
  args: string[];
  env: Environment;
  mode?: string;
  /** Whether a message's text belongs in the reply. What the agent says after it waits for the answer. */
  shows?(messageId: string): Promise<boolean>;
}

/** The protocol has no place for instructions, so an agent that is not known gets them before the dialog. */
export const anyAcpAgent: Driver = {
  async open(run, brief) {
    const session = await openAcp(run, brief, { args: [], env: {} });
    const opening: Part[] = [
      { type: 'text', text: `Your instructions for this session:\n\n${brief.instructions}\n\n` },
    ];
    return { ...session, prompt: (input) => session.prompt([...opening.splice(0), ...input]) };
  },
};

export async function openAcp(run: Run, brief: Brief, launch: Launch): Promise<Session & { id: string }> {
  const agent = connect(run, brief, launch);
  const clientInfo = { name: SERVER, version: '1' };
  const hello: InitializeResponse = await explained(
    run,
    agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientInfo }),
  );
  const { mcpCapabilities, promptCapabilities, sessionCapabilities } = hello.agentCapabilities ?? {};
  if (!mcpCapabilities?.http) {
    const message = "cannot reach the hub's tools, since it takes no MCP server over HTTP. Update it.";
    throw new BrainFailure('brain-bad-settings', message);
  }
  const headers = Object.entries(brief.tools.headers).map(([name, value]) => ({ name, value }));
  const mcpServers = [{ type: 'http' as const, name: SERVER, url: brief.tools.url, headers }];
  const started: NewSessionResponse = await explained(
    run,
    agent.request('session/new', { cwd: run.cwd, mcpServers }),
  );
  const { sessionId } = started;
  await configure(run, agent, started, { ...brief, mode: launch.mode });

  return {
    id: sessionId,
    version: hello.agentInfo?.version,
    takesImages: promptCapabilities?.image ?? false,
    async prompt(prompt) {
      const answer: PromptResponse = await explained(
        run,
        agent.request('session/prompt', { sessionId, prompt }),
      );
      // The SDK may hand over the answer before the updates that came with it.
      await setImmediate();
      const { usage } = answer as { usage?: Record<string, number | undefined> };
      const cached = (usage?.cachedReadTokens ?? 0) + (usage?.cachedWriteTokens ?? 0);
      if (usage)
        run.tokens((usage.inputTokens ?? 0) + cached, (usage.outputTokens ?? 0) + (usage.thoughtTokens ?? 0));
      if (answer.stopReason === 'refusal') throw declined();
      if (answer.stopReason === 'max_tokens') throw outputLimit();
      if (answer.stopReason !== 'end_turn')
        throw run.explain.refusal(`The turn ended as ${answer.stopReason}.`);
    },
    steer: steeringOf(agent, hello, sessionId),
    async forget() {
      await agent.notify('session/cancel', { sessionId });
      if (sessionCapabilities?.delete) await agent.request('session/delete', { sessionId });
    },
  };
}

/** An extension of the protocol, which an agent announces. */
function steeringOf(
  agent: ClientContext,
  { _meta }: InitializeResponse,
  sessionId: string,
): Session['steer'] {
  if (!Object(_meta?.steering).supported) return undefined;
  return async (prompt) => {
    const answer = await agent.request<{ outcome?: string }>('_session/steering', { sessionId, prompt });
    return answer.outcome === 'injected';
  };
}
