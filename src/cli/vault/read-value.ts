import { CrewfoldError } from '../../engine/errors.ts';
import { MAX_SECRET_CHARACTERS } from '../../team/secrets/placeholder.ts';

const [CTRL_C, CTRL_D, CTRL_U] = ['\x03', '\x04', '\x15'];

/** From a prompt that shows nothing, or all of standard input less its last line end. */
export async function readValue(name: string): Promise<string> {
  const text = process.stdin.isTTY ? await typed(`Value for ${name} (hidden): `) : await piped();
  return text.replace(/\r?\n$/, '');
}

async function piped(): Promise<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let text = '';
  try {
    for await (const chunk of process.stdin) {
      text += decoder.decode(chunk, { stream: true });
      // Enough for the vault to refuse it.
      if (text.length > 2 * MAX_SECRET_CHARACTERS) return text;
    }
    return text + decoder.decode();
  } catch {
    throw new CrewfoldError(
      'usage',
      'bad-input',
      'The value is not UTF-8 text. Encode it first, as with base64.',
    );
  }
}

/** Only a line end that nothing follows ends it, so that the lines of a pasted key do not go to the shell. */
async function typed(prompt: string): Promise<string> {
  const input = process.stdin.setRawMode(true).setEncoding('utf8');
  process.stderr.write(prompt);
  let signs: string[] = [];
  try {
    for await (const chunk of input.iterator({ destroyOnReturn: false })) {
      for (const sign of (chunk as string).replace(/\r\n?/g, '\n')) {
        if (sign === CTRL_C) throw new CrewfoldError('failed', 'stopped', 'Stopped. Nothing was stored.');
        if (sign === CTRL_D) return signs.join('');
        if (sign === CTRL_U) signs = [];
        else if (sign === '\x7f' || sign === '\b') signs.pop();
        else signs.push(sign);
      }
      if (signs.at(-1) === '\n') break;
    }
    return signs.join('');
  } finally {
    input.setRawMode(false).destroy();
    process.stderr.write('\n');
  }
}
