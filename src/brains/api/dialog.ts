import type { ModelMessage } from 'ai';
import type { BrainMessage } from '../brain.ts';

/** The strictest API wants no empty message, and alternating roles that start and end with the user. */
export function acceptableDialog(messages: BrainMessage[]): ModelMessage[] {
  const dialog: Required<BrainMessage>[] = [];
  for (const { role, text, images = [] } of messages) {
    if (!text.trim() && images.length === 0) continue;
    const last = dialog.at(-1);
    if (last?.role !== role) dialog.push({ role, text, images: [...images] });
    else {
      last.text += `\n\n${text}`;
      last.images.push(...images);
    }
  }
  const filler = (text: string) => ({ role: 'user' as const, text, images: [] });
  if (dialog[0]?.role !== 'user') dialog.unshift(filler('(The conversation starts here.)'));
  if (dialog.at(-1)?.role !== 'user') dialog.push(filler('(Continue.)'));
  return dialog.map(modelMessage);
}

export function modelMessage({ role, text: given, images = [] }: BrainMessage): ModelMessage {
  // Text that was cut to length may end in half an emoji, which some servers reject as invalid JSON.
  const text = given.trim() ? given.toWellFormed() : '(No text.)';
  if (role === 'assistant' || images.length === 0) return { role, content: text };
  const pictures = images.map(({ mediaType, bytes }) => ({
    type: 'image' as const,
    mediaType,
    image: bytes,
  }));
  return { role, content: [{ type: 'text', text }, ...pictures] };
}
