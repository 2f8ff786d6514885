import type { BrainMessage } from '../brain.ts';
import { withoutImages } from '../choice.ts';
import type { Part } from './driver.ts';

const OPENING =
  'The conversation so far follows, oldest first, one message element each. Those from "assistant" are yours. ' +
  'Inside a message, "&lt;" before "message" stands for "<". Write only your next reply, with no element around it.\n';

/** A CLI takes only the user's messages, so the whole dialog goes as one. A longer dialog only adds parts. */
export function dialogParts(messages: BrainMessage[], takesImages: boolean): Part[] {
  return [{ type: 'text', text: OPENING }, ...messageParts(messages, takesImages)];
}

/** No text can close its element or open another, nor stand first, where a CLI looks for a slash command. */
export function messageParts(messages: BrainMessage[], takesImages: boolean): Part[] {
  return messages.flatMap((message): Part[] => {
    const { role, text, images = [] } = takesImages ? message : withoutImages(message);
    const inert = text.toWellFormed().replace(/<(?=[\s/\p{Cf}]{0,64}message)/giu, '&lt;');
    const count = images.length > 0 ? ` images="${images.length}"` : '';
    return [
      { type: 'text', text: `<message from="${role}"${count}>\n${inert}\n</message>\n` },
      ...images.map(({ mediaType, bytes }) => ({
        type: 'image' as const,
        mimeType: mediaType,
        data: Buffer.from(bytes).toString('base64'),
      })),
    ];
  });
}
