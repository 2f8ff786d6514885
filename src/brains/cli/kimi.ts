import { openAcp } from './acp.ts';
import { type Driver, SERVER, TOOL_SECONDS } from './driver.ts';

export const kimi: Driver = {
  open(run, brief) {
    const tools = [`mcp__${SERVER}__*`, ...(brief.web ? ['WebSearch'] : [])];
    const fields = { name: SERVER, description: 'An agent of a Crewfold team', tools, subagents: [] };
    // The text is a template that has no escape. An invisible joiner keeps `${name}` from being filled in.
    const instructions = brief.instructions.replace(/\$(?=\{\w+\})/g, '$\u2060');
    const agentFile = run.file('agent.md', `---\n${JSON.stringify(fields)}\n---\n${instructions}`);
    return openAcp(run, brief, {
      args: ['--agent-file', agentFile, '--skills-dir', run.cwd, 'acp'],
      env: {
        KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: '1',
        KIMI_CODE_INFINITE_RETRY: undefined,
        KIMI_DISABLE_CRON: '1',
        KIMI_MCP_TOOL_TIMEOUT_MS: String(TOOL_SECONDS * 1000),
      },
      mode: 'default',
    });
  },
};
