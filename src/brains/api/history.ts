import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';

/** Of a task's own steps, in characters: about 70,000 tokens. */
const ROOM = 240_000;
const LEAST_ROOM = 4000;
const SHORT = 300;

const sizeOf = (value: unknown) => JSON.stringify(value).length;

/** Keeps the steps of a task within a model's context. What the user said is never dropped. */
export class History {
  private room = ROOM;
  private readonly first: number;

  /** It changes `messages` in place, from those that are added after now. */
  constructor(private readonly messages: ModelMessage[]) {
    this.first = messages.length;
  }

  /** Frees half the room at once, since each change makes the provider cache the steps anew. */
  fit(): void {
    if (this.size > this.room) this.shrink(this.room / 2);
  }

  /** For a model that has refused the steps as too long. Returns whether they are shorter now. */
  tighten(): boolean {
    const before = this.size;
    this.room = Math.max(before / 2, LEAST_ROOM);
    this.shrink(this.room);
    return this.size < before;
  }

  private get steps(): ModelMessage[] {
    return this.messages.slice(this.first).filter(({ role }) => role !== 'user');
  }

  private get size(): number {
    return sizeOf(this.steps);
  }

  /** Oldest first: results and long arguments, then whole steps, and last the newest results. */
  private shrink(goal: number): void {
    const { messages, steps } = this;
    const newest = steps.splice(steps.findLastIndex(({ role }) => role === 'assistant'));
    let excess = this.size - goal;
    for (const message of steps) {
      if (excess <= 0) return;
      excess -= sizeOf(message);
      if (message.role === 'assistant') cutArguments(message);
      for (const result of resultsOf(message)) cutResult(result, SHORT);
      excess += sizeOf(message);
    }
    for (const message of steps) {
      // A call and its result go together.
      if (excess <= 0 && message.role === 'assistant') return;
      messages.splice(messages.indexOf(message), 1);
      excess -= sizeOf(message);
    }
    if (this.size <= this.room) return;
    for (const message of newest) if (message.role === 'assistant') cutArguments(message);
    const results = newest.flatMap(resultsOf);
    for (const result of results) cutResult(result, Math.max(goal / results.length, SHORT));
  }
}

const NOTE = '\n[The rest was dropped to save room.]';

const cut = (text: string, most: number) =>
  text.length > most + NOTE.length ? text.slice(0, most).toWellFormed() + NOTE : text;

const resultsOf = (message: ModelMessage): ToolResultPart[] =>
  message.role === 'tool' ? message.content.filter((part) => part.type === 'tool-result') : [];

function cutResult({ output }: ToolResultPart, most: number): void {
  if (output.type === 'text' || output.type === 'error-text') output.value = cut(output.value, most);
}

function cutArguments({ content }: AssistantModelMessage): void {
  const shorten = (_key: string, value: unknown) => (typeof value === 'string' ? cut(value, SHORT) : value);
  for (const part of typeof content === 'string' ? [] : content)
    if (part.type === 'tool-call') part.input = JSON.parse(JSON.stringify(part.input ?? {}, shorten));
}
