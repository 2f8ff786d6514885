import { stripVTControlCharacters } from 'node:util';
import { CrewfoldError, type ErrorKind, messageOf } from '../engine/errors.ts';

/** `unavailable` means that the same turn may succeed later, or on another brain. */
const KINDS = {
  'brain-bad-settings': 'unavailable',
  'brain-no-key': 'unavailable',
  'brain-not-installed': 'unavailable',
  'brain-signed-out': 'unavailable',
  'brain-crashed': 'unavailable',
  'brain-key-refused': 'unavailable',
  'brain-rate-limited': 'unavailable',
  'brain-unknown-model': 'unavailable',
  'brain-unreachable': 'unavailable',
  'brain-redirected': 'unavailable',
  'brain-server-error': 'unavailable',
  'brain-stalled': 'unavailable',
  'brain-cut-off': 'unavailable',
  'brain-bad-stream': 'unavailable',
  'brain-request-refused': 'failed',
  'brain-declined': 'failed',
  'brain-empty-reply': 'failed',
  'brain-output-limit': 'failed',
  'brain-too-many-steps': 'failed',
  'brain-aborted': 'failed',
  'brain-failed': 'failed',
} as const satisfies Record<string, ErrorKind>;

export type BrainFailureCode = keyof typeof KINDS;

/** Why a brain cannot go on. The message continues the words `The brain "x" …`. */
export class BrainFailure extends Error {
  override readonly name = 'BrainFailure';

  constructor(
    readonly code: BrainFailureCode,
    message: string,
    readonly details: { status?: number; retryAfterSeconds?: number; isTooLong?: true } = {},
  ) {
    super(message);
  }

  of(brain: string): CrewfoldError {
    const message = `The brain "${brain}" ${this.message}`;
    return new CrewfoldError(KINDS[this.code], this.code, message, { brain, ...this.details });
  }
}

export const emptyReply = (usedTools: boolean): BrainFailure =>
  new BrainFailure(
    'brain-empty-reply',
    `${usedTools ? 'used its tools, then gave' : 'gave'} an empty reply. Ask again, or use another model.`,
  );

export const outputLimit = (): BrainFailure =>
  new BrainFailure(
    'brain-output-limit',
    "reached its model's output limit before the reply was complete. Ask for less at a time.",
  );

export const cutOff = (server = "its model's server"): BrainFailure =>
  new BrainFailure(
    'brain-cut-off',
    `was cut off: ${server} ended its stream before the reply was complete. Try again.`,
  );

export const declined = (): BrainFailure =>
  new BrainFailure('brain-declined', 'declined to answer. Reword the message or use another brain.');

export const tooManySteps = (steps: number): BrainFailure =>
  new BrainFailure(
    'brain-too-many-steps',
    `was still calling tools after ${steps} steps, and was stopped. Ask for less at a time.`,
  );

/** `safe` is `quote` with the brain's key. */
export function failureOf(error: unknown, signal: AbortSignal, safe: (text: string) => string): BrainFailure {
  if (signal.aborted) {
    return new BrainFailure(
      'brain-aborted',
      'was stopped before it finished. Send the message again to retry.',
    );
  }
  if (error instanceof BrainFailure) return error;
  return new BrainFailure('brain-failed', `failed (${safe(messageOf(error))}). Try again.`);
}

export const UNKNOWN_MODEL =
  /model_not_found|^model: |\b(unknown|invalid|no such) model\b|\bmodel\b.{0,120}\b(not found|not exist)/i;

/** Makes a server's or a library's words safe to show: one short line, with no key and no escape codes. */
export function quote(text: string, key: string | undefined): string {
  const plain = stripVTControlCharacters(text);
  const line = (key ? plain.replaceAll(key, '[key]') : plain).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > 300 ? `${line.slice(0, 300)}…` : line;
}

/** A `Retry-After` header holds either seconds or a date. */
export function retryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isFinite(seconds) ? Math.max(0, Math.ceil(seconds)) : undefined;
}
