import { z } from 'zod';
import { Remembered } from '../memory/remembered.ts';

const Marker = z.object({
  /** A `colleague` writes into another's dialog. A `note` is from the hub, such as word of a failure or an undo. */
  role: z.enum(['user', 'agent', 'colleague', 'note']),
  at: z.string(),
  /** The key of the message that was delivered. */
  id: z.string().optional(),
  turn: z.string().optional(),
  /** Who speaks, for an `agent` or a `colleague`. */
  agent: z.string().optional(),
  brain: z.string().optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  attachments: z.array(z.string()).optional(),
  receipt: z.boolean().optional(),
  via: z.string().optional(),
  /** The schedule, watch or task that this note is from. */
  source: z.string().optional(),
  late: z.string().optional(),
  /** It holds outside content, or words written just after reading some. */
  outside: z.boolean().optional(),
  /** What its turn changed in the memory. */
  remembered: z.array(Remembered).optional(),
  /** Its turn wrote a private fact, which these words may repeat. */
  private: z.boolean().optional(),
  /** The user saw it as it came. */
  read: z.boolean().optional(),
});

export const Message = Marker.extend({ text: z.string() });
export type Message = z.infer<typeof Message>;

const OPENING = '<!-- crewfold ';
const CLOSING = ' -->';

/** A line that is a heading, or would be one without its backslashes. */
const looksLikeHeading = (line: string) => /^\\*## /.test(line) && line.includes(OPENING);

/** A heading for people, with a comment for programs. No text can pass for such a heading. */
export function formatMessage({ text, ...marker }: Message, speaker: string, time: string): string {
  const data = JSON.stringify(marker).replace(/[<>]/g, (sign) => (sign === '<' ? '\\u003c' : '\\u003e'));
  const lines = text
    .replaceAll('\0', '\ufffd')
    .trimEnd()
    .split(/\r\n|\r|\n/);
  const body = lines.map((line) => (looksLikeHeading(line) ? `\\${line}` : line)).join('\n');
  return `## ${speaker.replace(/[\s<>]+/g, ' ')}, ${time} ${OPENING}${data}${CLOSING}\n\n${body}\n\n`;
}

const LF = 10;
const HASH = 35;
const decoder = new TextDecoder();

/** Newest first, reading no further back than is asked for. What stands before the first heading is no message. */
export function* messagesIn(bytes: Uint8Array): Generator<Message> {
  let end = bytes.length;
  for (let lineEnd = bytes.length; lineEnd > 0; ) {
    const start = bytes.lastIndexOf(LF, lineEnd - 1) + 1;
    // The first line may start with a byte order mark, which the decoder drops.
    const marker =
      (start === 0 || bytes[start] === HASH) && markerIn(decoder.decode(bytes.subarray(start, lineEnd)));
    if (marker) {
      yield { ...marker, text: bodyOf(decoder.decode(bytes.subarray(lineEnd, end))) };
      end = start;
    }
    lineEnd = start - 1;
  }
}

function bodyOf(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => (line.startsWith('\\') && looksLikeHeading(line) ? line.slice(1) : line))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}

function markerIn(line: string): z.infer<typeof Marker> | undefined {
  if (!line.startsWith('#') || !looksLikeHeading(line)) return undefined;
  try {
    return Marker.parse(
      JSON.parse(line.slice(line.indexOf(OPENING) + OPENING.length, line.lastIndexOf(CLOSING))),
    );
  } catch {
    return undefined;
  }
}
