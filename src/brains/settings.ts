import { z } from 'zod';

export const API_KINDS = ['anthropic', 'openai', 'openai-compatible'] as const;
export const CLI_KINDS = ['claude-code', 'codex', 'pi', 'kimi', 'opencode', 'acp'] as const;
export type ApiKind = (typeof API_KINDS)[number];
export type CliKind = (typeof CLI_KINDS)[number];
export type BrainKind = ApiKind | CliKind;

export const isApiKind = (kind: BrainKind): kind is ApiKind => API_KINDS.some((each) => each === kind);

export type Environment = Readonly<Record<string, string | undefined>>;

export const DEFAULT_TIMEOUT_SECONDS = 60;
/** A CLI has to start, and may print nothing while its model reasons. */
export const DEFAULT_CLI_TIMEOUT_SECONDS = 180;

const KEY_ENV =
  'give the name of the variable that holds the key, such as OPENAI_API_KEY, never the key itself';
const COMMAND = 'the command is a program and its arguments, such as --command "gemini --acp"';
const TIMEOUT = 'the timeout is a number of seconds, above 0 and at most 300';

/** Some keys (`gsk_…`, `hf_…`, bare hex) are valid variable names, so a long random run gives them away. */
function isVariableName(text: string): boolean {
  const looksRandom = (word: string) =>
    word.length >= 32 || (word.length >= 16 && (/\d/.test(word) || word !== word.toUpperCase()));
  return /^[A-Za-z_]\w*$/.test(text) && !text.split('_').some(looksRandom);
}

export function urlProblem(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    return 'the URL must start with http:// or https://, as in http://localhost:11434';
  }
  const names = [...url.searchParams.keys()];
  if (url.username || url.password || names.some((name) => /key|token|secret|password/i.test(name))) {
    return 'the URL must hold no credentials; put the key in a variable and name that with --key-env';
  }
  return undefined;
}

/** No message repeats the value that it refuses, since that may be a key in the wrong place. */
export const BrainSettings = z
  .object({
    name: z
      .string('a brain needs a name')
      .regex(
        /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u,
        "a brain's name is up to 64 letters, digits, dots, dashes and underscores, such as ollama",
      ),
    kind: z.enum(
      [...API_KINDS, ...CLI_KINDS],
      `the kind must be anthropic, openai or openai-compatible for an API, or one of ${CLI_KINDS.join(', ')} for a CLI`,
    ),
    command: z
      .array(z.string(COMMAND), COMMAND)
      .refine(([program]) => program?.trim(), COMMAND)
      .optional()
      .describe('A CLI and its arguments. No shell reads them.'),
    url: z
      .string()
      .trim()
      .superRefine((text, context) => {
        const problem = urlProblem(text);
        if (problem) context.addIssue(problem);
      })
      .optional(),
    model: z.string().trim().min(1, 'the model must not be empty').optional(),
    keyEnv: z.string(KEY_ENV).refine(isVariableName, KEY_ENV).optional(),
    /** Seconds without a byte from the server or the CLI, after which the turn fails. Node's fetch waits 300 at most. */
    timeout: z.number(TIMEOUT).positive(TIMEOUT).max(300, TIMEOUT).optional(),
  })
  .refine((brain) => brain.kind !== 'openai-compatible' || brain.url !== undefined, {
    path: ['url'],
    message: 'an openai-compatible brain needs a URL, such as --url http://localhost:11434',
  })
  .refine((brain) => brain.kind !== 'openai-compatible' || brain.model !== undefined, {
    path: ['model'],
    message: 'an openai-compatible brain needs a model, such as --model qwen3',
  })
  .refine((brain) => brain.kind !== 'acp' || brain.command !== undefined, {
    path: ['command'],
    message: 'an acp brain needs a command, such as --command "gemini --acp"',
  })
  .refine((brain) => !isApiKind(brain.kind) || brain.command === undefined, {
    path: ['command'],
    message: 'an API brain runs no command; for a CLI use --kind acp',
  })
  .refine((brain) => isApiKind(brain.kind) || (brain.url ?? brain.keyEnv) === undefined, {
    path: ['kind'],
    message: 'a CLI uses its own login and settings, so it takes neither --url nor --key-env',
  });
export type BrainSettings = z.infer<typeof BrainSettings>;
