import { CrewfoldError, type ErrorKind } from '../engine/errors.ts';

/** `unavailable` means that the same turn may succeed later, or on another brain. */
const KINDS = {
  'brain-bad-settings': 'unavailable',
  'brain-no-key': 'unavailable',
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
    readonly details: { status?: number; retryAfterSeconds?: number } = {},
  ) {
    super(message);
  }

  of(brain: string): CrewfoldError {
    const message = `The brain "${brain}" ${this.message}`;
    return new CrewfoldError(KINDS[this.code], this.code, message, { brain, ...this.details });
  }
}

/** Makes a server's or a library's words safe to show: one short line, with no key and no escape codes. */
export function quote(text: string, key: string | undefined): string {
  const line = (key ? text.replaceAll(key, '[key]') : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > 300 ? `${line.slice(0, 300)}…` : line;
}
