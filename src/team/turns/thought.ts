import type { RelayEvent } from '../../brains/brains.ts';
import type { Message } from '../conversations/transcript.ts';
import { forTheRecord, type Remembered } from '../memory/remembered.ts';

/** What has come from the brains so far, which is kept after a failure too. */
export class Thought {
  reply = '';
  brain: string | undefined;
  outside = false;
  readonly warnings = new Set<string>();
  readonly remembered: Remembered[] = [];
  private done: Extract<RelayEvent, { type: 'done' }> | undefined;

  add(event: RelayEvent): void {
    if (event.type === 'text') this.reply += event.text;
    else if (event.type === 'brain') this.brain = event.name;
    else if (event.type === 'outside') this.outside = true;
    else if (event.type === 'warning') this.warnings.add(event.message);
    else if (event.type === 'done') this.done = event;
  }

  /** What the transcript says of the reply. */
  record(): Partial<Message> {
    const { model, effort, inputTokens, outputTokens } = this.done ?? {};
    return {
      brain: this.brain,
      model,
      effort,
      inputTokens,
      outputTokens,
      outside: this.outside || undefined,
      remembered: this.remembered.length > 0 ? this.remembered.map(forTheRecord) : undefined,
      private: this.remembered.some((it) => it.private) || undefined,
    };
  }
}
