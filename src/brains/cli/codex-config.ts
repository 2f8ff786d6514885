import { type Brief, SERVER, TOOL_SECONDS } from './driver.ts';

/** Each gives the model a tool, runs something of the user's, or keeps something of the dialog. */
export const UNUSED_FEATURES = [
  ...['shell_tool', 'unified_exec', 'shell_snapshot', 'view_image', 'image_generation', 'sleep_tool'],
  ...['browser_use', 'computer_use', 'code_mode', 'multi_agent', 'multi_agent_v2', 'goals', 'memories'],
  ...['apps', 'plugins', 'tool_suggest', 'hooks', 'unbounded_connection_retries'],
];

/** Laid over the user's `config.toml` for one thread. It travels over standard input. */
export function threadConfig({ tools, web }: Brief, usersServers: string[]): object {
  return {
    web_search: web ? 'live' : 'disabled',
    notify: [],
    project_doc_max_bytes: 0,
    include_environment_context: false,
    include_permissions_instructions: false,
    history: { persistence: 'none' },
    skills: { include_instructions: false, bundled: { enabled: false } },
    tools: { update_plan: { enabled: false }, experimental_request_user_input: { enabled: false } },
    mcp_servers: {
      ...Object.fromEntries(usersServers.map((name) => [name, { enabled: false }])),
      [SERVER]: {
        url: tools.url,
        http_headers: tools.headers,
        enabled: true,
        required: true,
        default_tools_approval_mode: 'approve',
        tool_timeout_sec: TOOL_SECONDS,
      },
    },
  };
}
