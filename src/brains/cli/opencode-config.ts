import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { type Brief, SERVER, TOOL_SECONDS } from './driver.ts';
import type { Run } from './run.ts';

/** Laid over the user's own settings. */
export async function configOf(run: Run, { instructions, web, toolNames }: Brief): Promise<object> {
  const own = Object(parse(run.env.OPENCODE_CONFIG_CONTENT ?? '{}'));
  const allowed = [...toolNames.map((name) => `${SERVER}_${name}`), ...(web ? ['websearch'] : [])];
  const permission = { '*': 'deny', ...Object.fromEntries(allowed.map((name) => [name, 'allow'])) };
  const prompt = `{file:${run.file('instructions.md', instructions)}}`;
  return {
    ...own,
    ...{ share: 'disabled', snapshot: false, default_agent: SERVER },
    mcp: Object.fromEntries((await usersServers(run)).map((name) => [name, { enabled: false }])),
    experimental: { ...own.experimental, mcp_timeout: TOOL_SECONDS * 1000 },
    // A longer result would be saved to a file, which the model has no tool to read.
    tool_output: { max_lines: 1_000_000, max_bytes: 10_000_000 },
    agent: { title: { disable: true }, [SERVER]: { mode: 'primary', prompt, permission } },
  };
}

/** Only so that they are not started. The tools of one that is missed here are denied all the same. */
async function usersServers({ env }: Run): Promise<string[]> {
  const folder = join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? homedir(), '.config'), 'opencode');
  const files = ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
  const texts = await Promise.all(
    [...files, env.OPENCODE_CONFIG ?? ''].map((file) => readFile(file, 'utf8').catch(() => '{}')),
  );
  return texts.flatMap((text) => Object.keys(parse(text)?.mcp ?? {}));
}
