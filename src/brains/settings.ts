import { z } from 'zod';

export const BRAIN_KINDS = ['anthropic', 'openai', 'openai-compatible'] as const;
export type BrainKind = (typeof BRAIN_KINDS)[number];

export type Environment = Readonly<Record<string, string | undefined>>;

export const DEFAULT_TIMEOUT_SECONDS = 60;

const KEY_ENV =
  'give the name of the variable that holds the key, such as OPENAI_API_KEY, never the key itself';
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
    kind: z.enum(BRAIN_KINDS, 'the kind must be anthropic, openai or openai-compatible'),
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
    /** Seconds without a byte from the server, after which the turn fails. Node's fetch waits 300 at most. */
    timeout: z.number(TIMEOUT).positive(TIMEOUT).max(300, TIMEOUT).optional(),
  })
  .refine((brain) => brain.kind !== 'openai-compatible' || brain.url !== undefined, {
    path: ['url'],
    message: 'an openai-compatible brain needs a URL, such as --url http://localhost:11434',
  })
  .refine((brain) => brain.kind !== 'openai-compatible' || brain.model !== undefined, {
    path: ['model'],
    message: 'an openai-compatible brain needs a model, such as --model qwen3',
  });
export type BrainSettings = z.infer<typeof BrainSettings>;
