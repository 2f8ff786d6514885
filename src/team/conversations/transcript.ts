import { z } from 'zod';

const Marker = z.looseObject({
  /** A `note` is from the hub, such as word of a failure or an undo. */
  role: z.enum(['user', 'agent', 'note']),
  at: z.string(),
  turn: z.string().optional(),
  brain: z.string().optional(),
  model: z.string().optional(),
});

export interface Message extends Pick<z.infer<typeof Marker>, 'role' | 'at' | 'turn' | 'brain' | 'model'> {
  text: string;
}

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

/** Whatever stands before the first heading belongs to no message. */
export function parseTranscript(transcript: string): Message[] {
  const messages: { marker: z.infer<typeof Marker>; lines: string[] }[] = [];
  for (const line of transcript.split(/\r?\n/)) {
    const heading = looksLikeHeading(line);
    const marker = heading && line.startsWith('#') ? markerIn(line) : undefined;
    if (marker) messages.push({ marker, lines: [] });
    else messages.at(-1)?.lines.push(heading && line.startsWith('\\') ? line.slice(1) : line);
  }
  return messages.map(({ marker, lines }) => ({
    ...marker,
    text: lines.join('\n').replace(/^\n+/, '').trimEnd(),
  }));
}

function markerIn(line: string): z.infer<typeof Marker> | undefined {
  try {
    return Marker.parse(
      JSON.parse(line.slice(line.indexOf(OPENING) + OPENING.length, line.lastIndexOf(CLOSING))),
    );
  } catch {
    return undefined;
  }
}
