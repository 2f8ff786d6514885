import type { ModelMessage } from 'ai';
import type { BrainMessage } from '../brain.ts';

/** The strictest API wants no empty message, and alternating roles that start and end with the user. */
export function acceptableDialog(messages: BrainMessage[]): ModelMessage[] {
  const dialog: BrainMessage[] = [];
  for (const { role, text } of messages) {
    if (!text.trim()) continue;
    const last = dialog.at(-1);
    if (last?.role === role) last.text += `\n\n${text}`;
    else dialog.push({ role, text });
  }
  if (dialog[0]?.role !== 'user') dialog.unshift({ role: 'user', text: '(The conversation starts here.)' });
  if (dialog.at(-1)?.role !== 'user') dialog.push({ role: 'user', text: '(Continue.)' });
  return dialog.map(({ role, text }) => ({ role, content: wellFormed(text) }));
}

/** Text that was cut to length may end in half an emoji, which some servers reject as invalid JSON. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\uFFFD');
}
