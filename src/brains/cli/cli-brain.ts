import { type Brain, type BrainEvent, type BrainRequest, TASK_STEPS } from '../brain.ts';
import { emptyReply, failureOf, quote } from '../failure.ts';
import type { BrainSettings } from '../settings.ts';
import { runCall } from '../tools.ts';
import { Conversation } from './conversation.ts';
import { inPages } from './pages.ts';
import { cliOf } from './programs.ts';
import { type Place, Run } from './run.ts';

/** A brain that is an agent's CLI. Each turn is a new session, given the instructions and the whole dialog. */
export function createCliBrain(settings: BrainSettings, place: Place): Brain {
  return {
    name: settings.name,
    async *think(given) {
      const request = { ...given, tools: inPages(given.tools, cliOf(settings).resultBytes) };
      const facts = yield* drive(settings, place, request, async (conversation, run) => {
        await conversation.hold();
        if (run.reply.isEmpty) throw emptyReply(run.usedTools);
      });
      yield { type: 'done', ...facts, model: facts.model ?? 'default' };
    },
  };
}

/** Runs `work` on the CLI, with its tools and under its time limit, and leaves nothing behind. */
export async function* drive(
  settings: BrainSettings,
  place: Place,
  request: BrainRequest,
  work: (conversation: Conversation, run: Run) => Promise<void>,
): AsyncGenerator<BrainEvent, Run['facts']> {
  const { signal } = request;
  let run: Run | undefined;
  let conversation: Conversation | undefined;
  const abort = () => run?.fail(signal.reason);
  try {
    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    run = new Run(settings, place);
    if (request.isTask) run.mostCalls = TASK_STEPS;
    conversation = new Conversation(run, settings, request);
    run.follow(work(conversation, run));
    for (;;) {
      const report = await run.next();
      signal.throwIfAborted();
      if (report.type === 'finished') return run.facts;
      if (report.type === 'failed') throw report.error;
      if (report.type === 'call') report.answer(yield* runCall(report.call, request));
      else if (report.type === 'text' || report.type === 'outside') yield report;
    }
  } catch (error) {
    throw failureOf(error, signal, run?.explain.safe ?? ((text) => quote(text, undefined))).of(settings.name);
  } finally {
    signal.removeEventListener('abort', abort);
    await conversation?.close();
    await run?.end();
  }
}
