import { type Tool, WEB_SEARCH } from '../turns/tool.ts';

/** Claude Code's own tools, of today and of earlier releases. A dialog offers none of them. */
const CLAUDE_CODE = new Set(
  `Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode
  ExitWorktree Glob Grep KillBash KillShell ListMcpResourcesTool LS LSP MCPSearch Monitor MultiEdit NotebookEdit
  NotebookRead PowerShell Read ReadMcpResourceTool SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList
  TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch WebSearch Write`
    .toLowerCase()
    .split(/\s+/),
);

/** Those of a task's that Claude Code has no name for. */
const OF_TASKS = ['find', 'fetch'];

/** The entries that name no tool of the hub's, of Claude Code's or of an MCP server's. */
export function unknownTools(entries: readonly string[] = [], tools: readonly Tool[]): string[] {
  return entries.filter((entry) => {
    const name = entry.replace(/\(.*/s, '').trim().toLowerCase();
    if (name === '*' || name.startsWith('mcp__') || CLAUDE_CODE.has(name) || OF_TASKS.includes(name))
      return false;
    return ![...tools, WEB_SEARCH].some((tool) => [tool.name, ...tool.aliases].some((as) => as === name));
  });
}
