import { type Brief, SERVER, TOOL_SECONDS } from './driver.ts';
import type { Run } from './run.ts';

/** Each gives the model a tool, runs something of the user's, or keeps something of the dialog. */
const UNUSED_FEATURES = [
  ...['shell_tool', 'unified_exec', 'shell_snapshot', 'view_image', 'image_generation', 'sleep_tool'],
  ...['browser_use', 'computer_use', 'code_mode', 'multi_agent', 'multi_agent_v2', 'goals', 'memories'],
  ...['apps', 'plugins', 'tool_suggest', 'hooks', 'unbounded_connection_retries'],
];

/** What a model's entry in the catalog switches on, whatever the features say: patches, scripts and sub-agents. */
const NO_TOOLS = {
  apply_patch_tool_type: null,
  tool_mode: null,
  multi_agent_version: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

/** Unlike `--disable`, a setting that this version does not know is no error. */
export async function serverArguments(run: Run): Promise<string[]> {
  const settings = UNUSED_FEATURES.map((feature) => `features.${feature}=false`);
  const catalog = await run.output(['debug', 'models']);
  try {
    const models = JSON.parse(catalog).models.map((model: object) => ({ ...model, ...NO_TOOLS }));
    settings.push(`model_catalog_json=${JSON.stringify(run.file('models.json', { models }))}`);
  } catch {
    // A version that shows no catalog may offer its patch tool, and the read-only sandbox refuses it.
  }
  return ['app-server', ...settings.flatMap((setting) => ['-c', setting])];
}

export interface UsersConfig {
  mcp_servers?: object;
  model_provider?: string | null;
  model_providers?: Record<string, object>;
}

/** Laid over the user's `config.toml` for one thread. It travels over standard input. */
export function threadConfig({ tools, web }: Brief, own: UsersConfig): object {
  const provider = own.model_provider ?? '';
  return {
    // The retries of a built-in provider cannot be set.
    ...(own.model_providers?.[provider] && {
      model_providers: { [provider]: { request_max_retries: 0, stream_max_retries: 0 } },
    }),
    tool_output_token_limit: 200_000,
    web_search: web ? 'live' : 'disabled',
    notify: [],
    agents: { enabled: false },
    project_doc_max_bytes: 0,
    include_environment_context: false,
    include_permissions_instructions: false,
    history: { persistence: 'none' },
    skills: { include_instructions: false, bundled: { enabled: false } },
    tools: { update_plan: { enabled: false }, experimental_request_user_input: { enabled: false } },
    mcp_servers: {
      ...Object.fromEntries(Object.keys(own.mcp_servers ?? {}).map((name) => [name, { enabled: false }])),
      [SERVER]: {
        url: tools.url,
        http_headers: tools.headers,
        enabled: true,
        required: true,
        // Otherwise the model could reach them only by searching, or from a script.
        omit_tools_from: ['deferred', 'code_mode'],
        default_tools_approval_mode: 'approve',
        tool_timeout_sec: TOOL_SECONDS,
      },
    },
  };
}
