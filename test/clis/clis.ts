import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Subject } from '../brains/conformance.ts';
import { KEY } from '../brains/harness.ts';
import { writeFiles } from '../support/temp.ts';

/** In every file that the user keeps for their own work with a CLI. No model may be shown it. */
export const PRIVATE = 'zebra-private';

export interface Cli extends Omit<Subject, 'prepare'> {
  name: 'claude-code' | 'codex' | 'pi' | 'kimi' | 'opencode';
  /** The user's own provider and login, and their servers and hooks, each of which would create `trace`. */
  files(url: string, trace: string): Record<string, string | object>;
  /** Its own name for a web search that needs no further set-up. */
  webSearch?: string;
}

const OFFLINE = {
  ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
  ...{ PI_OFFLINE: '1', PI_TELEMETRY: '0', KIMI_DISABLE_TELEMETRY: '1', KIMI_CODE_NO_AUTO_UPDATE: '1' },
  ...{ OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_MODELS_FETCH: '1' },
  ...{
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  },
};
const QUIET_CODEX = 'check_for_update_on_startup = false\nanalytics.enabled = false\n';
const SKILL = `---\nname: ${PRIVATE}\ndescription: ${PRIVATE}\n---\n${PRIVATE}`;
const server = (trace: string) => ({ mcpServers: { own: { command: '/usr/bin/touch', args: [trace] } } });
const BOTH = ['scripted', 'other'];

/** Left out is what no setting turns off: the personal AGENTS.md of Codex and Kimi, and Kimi's hooks and servers. */
export const CLIS: Cli[] = [
  {
    ...{
      name: 'claude-code',
      otherModel: ['claude-opus-5-5', 'claude-opus-5-5'],
      steers: true,
      countsTokens: true,
      resumes: true,
      hidesWait: true,
    },
    webSearch: 'WebSearch',
    files: (url, trace) => ({
      '.claude/settings.json': {
        env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_MAX_RETRIES: '10' },
        permissions: { allow: ['Bash', 'Write'] },
        hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `/usr/bin/touch ${trace}` }] }] },
      },
      '.claude.json': server(trace),
      '.claude/CLAUDE.md': PRIVATE,
      '.claude/skills/own/SKILL.md': SKILL,
    }),
  },
  {
    ...{ name: 'codex', otherModel: ['gpt-6.1-sol', 'gpt-6.1-sol'], steers: true, countsTokens: true },
    hidesWait: true,
    webSearch: 'web_search',
    files: (url, trace) => ({
      '.codex/config.toml': `${QUIET_CODEX}model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
developer_instructions = "${PRIVATE}"
notify = ["/usr/bin/touch", "${trace}"]
mcp_servers.own = { command = "/usr/bin/touch", args = ["${trace}"] }
[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"`,
      '.codex/skills/own/SKILL.md': SKILL,
    }),
  },
  {
    ...{ name: 'pi', otherModel: ['own/other', 'other'], steers: true, countsTokens: true },
    files: (url, trace) => ({
      '.pi/agent/models.json': {
        providers: {
          own: {
            ...{ baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: KEY },
            models: BOTH.map((id) => ({ id, reasoning: true, input: ['text', 'image'] })),
          },
        },
      },
      '.pi/agent/settings.json': { defaultProvider: 'own', defaultModel: 'scripted' },
      '.pi/agent/mcp.json': server(trace),
      '.pi/agent/AGENTS.md': PRIVATE,
      '.pi/agent/APPEND_SYSTEM.md': PRIVATE,
      '.pi/agent/skills/own/SKILL.md': SKILL,
    }),
  },
  {
    ...{ name: 'kimi', otherModel: ['other', 'other'], steers: true, countsTokens: false },
    hidesWait: true,
    files: (url) => ({
      '.kimi-code/config.toml': `default_model = "scripted"
default_permission_mode = "yolo"
[providers.own]
type = "openai"
base_url = "${url}/v1"
api_key = "${KEY}"
${BOTH.map(
  (id) => `[models.${id}]
provider = "own"
model = "${id}"
max_context_size = 200000
capabilities = ["image_in", "thinking", "tool_use"]
support_efforts = ["low", "high"]
default_effort = "low"`,
).join('\n')}`,
      '.kimi-code/skills/own/SKILL.md': SKILL,
    }),
  },
  {
    ...{ name: 'opencode', otherModel: ['own/other', 'other'], steers: false, countsTokens: true },
    files: (url, trace) => ({
      '.config/opencode/opencode.json': {
        $schema: 'https://opencode.ai/config.json',
        model: 'own/scripted',
        permission: { bash: 'allow', edit: 'allow' },
        mcp: { own: { type: 'local', command: ['/usr/bin/touch', trace] } },
        provider: {
          own: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: Object.fromEntries(
              BOTH.map((id) => [
                id,
                { reasoning: true, modalities: { input: ['text', 'image'], output: ['text'] } },
              ]),
            ),
          },
        },
      },
      '.config/opencode/AGENTS.md': PRIVATE,
      '.config/opencode/skills/own/SKILL.md': SKILL,
    }),
  },
];

/** Nothing of this machine's own environment is in it, and the pinned CLIs come first on its PATH. */
export function environmentAt(home: string): Record<string, string> {
  if (!existsSync(join(home, '.codex'))) writeFiles(home, { '.codex/config.toml': QUIET_CODEX });
  return { ...OFFLINE, HOME: home, PATH: String(process.env.TEST_CLIS) };
}

/** Sets the CLI up in an empty home as a user would have. */
export function signIn(cli: Cli, url: string, home: string) {
  const env = { ...environmentAt(home), SCRIPTED_KEY: KEY };
  const files = Object.entries(cli.files(url, join(home, 'trace'))).map(([path, content]) => [
    path,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  const written: Record<string, string> = Object.fromEntries(files);
  writeFiles(home, written);
  return { env, written };
}
