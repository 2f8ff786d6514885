import { stripVTControlCharacters } from 'node:util';
import { BrainFailure, cutOff, declined, outputLimit, quote, UNKNOWN_MODEL } from '../failure.ts';
import type { Environment } from '../settings.ts';
import type { Exit } from './process-tree.ts';

const LIMIT =
  /\b(429|402)\b|rate.?limit|usage.?limit|spend.?limit|too many requests|quota|billing|credit balance/i;
const SIGNED_OUT =
  /\b(401|403)\b|unauthori[sz]ed|authenticat|auth[._]|not (logged|signed) in|\blog ?in\b|(no|invalid|incorrect|missing).{0,12}api.?key/i;
const REFUSED = /\b(400|413|422)\b|invalid.?request|bad.?request|context.?(window|length|overflow)|too long/i;
const CUT_OFF = /\bstream (ended|closed) (without|before)|connection lost mid-response/i;

/** Turns what a CLI says of a failure into a cause and a way out. */
export class Explainer {
  private readonly secrets: string[];

  constructor(
    private readonly signIn: string | undefined,
    env: Environment,
  ) {
    this.secrets = Object.entries(env).flatMap(([name, value = '']) =>
      /KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.length >= 8 ? value : [],
    );
  }

  hide(secret: string): void {
    this.secrets.push(secret);
  }

  readonly safe = (text: string): string =>
    quote(
      this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '[key]'), stripVTControlCharacters(text)),
      undefined,
    );

  signedOut(): BrainFailure {
    const wayOut = this.signIn ?? 'Run it in a terminal and sign in.';
    return new BrainFailure('brain-signed-out', `is not signed in, or its login was refused. ${wayOut}`);
  }

  unknownModel(words: string): BrainFailure {
    return new BrainFailure(
      'brain-unknown-model',
      `does not have the model that was asked for. Choose another.${this.said(words)}`,
    );
  }

  /** `label` is the CLI's own code or an HTTP status, if it gave one. */
  refusal(words: string, label: unknown = '', retryAfterSeconds?: number): BrainFailure {
    const said = this.said(words);
    for (const text of [JSON.stringify(label), words]) {
      if (LIMIT.test(text)) {
        const when = retryAfterSeconds ? `in ${retryAfterSeconds} s` : 'later';
        const message = `has hit a rate limit. Try again ${when}.${said}`;
        return new BrainFailure(
          'brain-rate-limited',
          message,
          retryAfterSeconds ? { retryAfterSeconds } : {},
        );
      }
      if (SIGNED_OUT.test(text)) return this.signedOut();
      if (UNKNOWN_MODEL.test(text) || /modelNotFound/.test(text)) return this.unknownModel(words);
    }
    if (/reason: content_filter/.test(words)) return declined();
    if (/reason: max_output_tokens/.test(words)) return outputLimit();
    if (CUT_OFF.test(words)) return cutOff();
    return REFUSED.test(`${JSON.stringify(label)} ${words}`)
      ? new BrainFailure('brain-request-refused', `had its request refused. Check its model.${said}`)
      : new BrainFailure(
          'brain-server-error',
          `could not get an answer from its model. Try again later.${said}`,
        );
  }

  crash({ how, signal }: Exit, output: string): BrainFailure {
    // What it had printed by then is no cause of that.
    if (signal) {
      const advice = 'Try again, and if nobody ended it, check that the machine has memory to spare.';
      return new BrainFailure(
        'brain-crashed',
        `was ended by the signal ${signal} before it had answered. ${advice}`,
      );
    }
    const errors = stripVTControlCharacters(output);
    if (/not (logged|signed) in|no (models available|api key)/i.test(errors)) return this.signedOut();
    if (UNKNOWN_MODEL.test(errors)) return this.unknownModel(errors);
    const lines = errors.split('\n').filter((line) => line.trim());
    const telling = lines.findLast((line) => /^\s*\w*error\b/i.test(line)) ?? lines.slice(-3).join(' ');
    return new BrainFailure(
      'brain-crashed',
      `ended before it had answered (${how}). Check that it runs in a terminal and is up to date.${this.said(telling)}`,
    );
  }

  private said(words: string): string {
    return words.trim() ? ` It said: ${this.safe(words)}` : '';
  }
}
