import type { BrainMessage } from '../../brains/brain.ts';
import type { Team } from '../team.ts';
import { shownOf } from './attachments.ts';
import type { Message } from './transcript.ts';

const OWN_MARKS =
  /<(?=\s*\/?\s*(?:message|attachment|reference|summary)\b)|\[(?=\s*(?:Now:|You now\]|Crewfold:))/gi;
/** Older attachments are only named, and can be read again. */
const SHOWN_ATTACHMENTS = 10;

/** Text that cannot pass for what the hub puts around it. */
export const asText = (text: string): string =>
  text.replace(OWN_MARKS, (sign) => (sign === '<' ? '&lt;' : '&#91;'));

export function tagged(tag: string, attributes: Record<string, string | undefined>, text: string): string {
  const pairs = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : [` ${name}=${JSON.stringify(asText(value))}`],
  );
  return `<${tag}${pairs.join('')}>\n${asText(text)}\n</${tag}>`;
}

/** A transcript as `reader` is shown it. Only its own replies are the assistant's. */
export async function forModel(
  team: Team,
  reader: string,
  messages: readonly Message[],
): Promise<BrainMessage[]> {
  const shown = new Set(messages.flatMap(({ attachments = [] }) => attachments).slice(-SHOWN_ATTACHMENTS));
  const result: BrainMessage[] = [];
  for (const message of messages) {
    const isOwn = message.role === 'agent' && (message.agent ?? reader) === reader;
    const parts = [isOwn ? message.text : spoken(message)];
    const images: NonNullable<BrainMessage['images']> = [];
    for (const path of message.attachments ?? []) {
      const { text, isContent, image } = shown.has(path)
        ? await shownOf(team, path)
        : { text: 'Use read_file.' };
      parts.push(
        isContent ? tagged('attachment', { path }, text) : `[Crewfold: attached is ${asText(path)}. ${text}]`,
      );
      if (image) images.push(image);
    }
    result.push({
      role: isOwn ? 'assistant' : 'user',
      text: parts.join('\n\n'),
      ...(images.length > 0 && { images }),
    });
  }
  return result;
}

function spoken({ role, agent, receipt, via, source, text }: Message): string {
  // What was seen stands in an attachment, whose own text was escaped when it was put there.
  if (role === 'note' && source)
    return `[Crewfold: ${asText(text).replace(/^&lt;(?=\/?attachment)/gm, '<')}]`;
  if (role === 'note') return `[Crewfold: ${asText(text)}]`;
  if (role !== 'user')
    return tagged(
      'message',
      { from: agent, kind: receipt ? 'read receipt, with its last reply' : undefined },
      text,
    );
  return via ? `[Crewfold: the user mentioned you in ${asText(via)}.]\n${asText(text)}` : asText(text);
}
