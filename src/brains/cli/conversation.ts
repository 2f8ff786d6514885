import { setTimeout as delay } from 'node:timers/promises';
import type { BrainRequest } from '../brain.ts';
import { choiceOf } from '../choice.ts';
import type { BrainSettings } from '../settings.ts';
import { dialogParts, messageParts } from './dialog.ts';
import type { Part, Session } from './driver.ts';
import { cliOf } from './programs.ts';
import type { Run } from './run.ts';
import { serveTools } from './tool-server.ts';

const FORGET_MS = 3000;

/** One new session of a CLI, from its start to its last word. */
export class Conversation {
  session: Session | undefined;
  private taking: Promise<unknown> = Promise.resolve();
  private stopListening = () => {};
  private isOver = false;

  constructor(
    private readonly run: Run,
    private readonly settings: BrainSettings,
    private readonly request: BrainRequest,
  ) {}

  async open(): Promise<Session> {
    const { run, settings, request } = this;
    const [driver, tools] = await Promise.all([cliOf(settings).load(), serveTools(request.tools, run)]);
    // Given none, a CLI would use its own, which are for writing code.
    const instructions = request.instructions.trim()
      ? request.instructions.toWellFormed()
      : 'Answer the user.';
    this.session = await driver.open(run, {
      ...choiceOf(settings, request),
      instructions,
      tools,
      toolNames: request.tools.map(({ name }) => name),
      web: !!request.web,
    });
    return this.session;
  }

  /** A message that came too late to steer follows in the same session. */
  async hold(): Promise<void> {
    const session = await this.open();
    let input = dialogParts(this.request.messages, session.takesImages);
    while (input.length > 0 && !this.isOver) {
      this.run.reply.startStep();
      input = await this.answer(session, input);
    }
  }

  /** Once it resolves, no message is being taken, and the CLI has dropped the session if it can. */
  async close(): Promise<void> {
    this.isOver = true;
    this.stopListening();
    await this.taking;
    await Promise.race([
      this.session?.forget?.().catch(() => {}),
      delay(FORGET_MS, undefined, { ref: false }),
    ]);
  }

  /** Resolves to what was taken meanwhile and not shown to the model. */
  private async answer(session: Session, input: Part[]): Promise<Part[]> {
    const { steering } = this.request;
    const { steer } = session;
    const missed: Promise<Part[]>[] = [];
    let isAnswering = true;
    const answered = session.prompt(input).finally(() => {
      isAnswering = false;
      this.stopListening();
    });
    if (steering && steer) {
      const pass = async () => {
        const parts =
          isAnswering && !this.isOver ? messageParts(await steering.take(), session.takesImages) : [];
        if (parts.length === 0) return;
        const shown = isAnswering ? steer(parts).catch(() => false) : Promise.resolve(false);
        missed.push(shown.then((wasShown) => (wasShown ? [] : parts)));
      };
      this.stopListening = steering.onWaiting(() => {
        this.taking = this.taking.then(pass).catch((error) => this.run.fail(error));
      });
    }
    await answered;
    await this.taking;
    return (await Promise.all(missed)).flat();
  }
}
