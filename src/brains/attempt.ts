import { codeOf } from '../engine/errors.ts';
import type { Brain, BrainEvent, BrainRequest, Wish } from './brain.ts';
import type { BrainsOptions } from './brains.ts';
import { type Choice, choiceOf, withoutImages } from './choice.ts';
import type { Candidate } from './choose.ts';
import type { HandOver } from './hand-over.ts';
import { type BrainSettings, isApiKind } from './settings.ts';

/** The instructions, and a last line on what the agent thinks with. */
export function briefed(instructions: string, brain: string, { model, effort }: Choice): string {
  const how = `${model ? `the model ${model}` : 'its default model'} and ${effort ?? 'default'} effort`;
  return `${instructions.trimEnd()}\n\nYou are thinking on the brain "${brain}", with ${how}.`.trimStart();
}

/**
 * One brain's try at a turn. Agent files outlive the models that they name, and not every model takes an effort
 * or an image, so a request that is refused before anything has happened is made again without that.
 */
export async function* attempt(
  { settings, lent }: Candidate,
  options: BrainsOptions,
  wish: Wish,
  handOver: HandOver,
): AsyncGenerator<BrainEvent> {
  const brain = lent ?? (await createBrain(settings, options));
  const plain = choiceOf(settings, { exactModel: wish.exactModel });
  let choice = choiceOf(settings, wish);
  let blind = false;
  for (;;) {
    const given = handOver.next();
    const request: BrainRequest = {
      ...given,
      ...{ model: undefined, depth: undefined, exactModel: choice.model, effort: choice.effort },
      instructions: briefed(given.instructions, settings.name, choice),
      messages: blind ? given.messages.map(withoutImages) : given.messages,
    };
    let begun = false;
    try {
      for await (const event of brain.think(request)) {
        begun = true;
        yield event;
      }
      return;
    } catch (error) {
      const code = begun ? undefined : codeOf(error);
      const isRefused = code === 'brain-request-refused';
      if (isRefused && choice.effort) choice = { model: choice.model };
      else if ((isRefused || code === 'brain-unknown-model') && choice.model !== plain.model)
        choice = { ...choice, model: plain.model };
      else if (isRefused && request.messages.some(({ images }) => images?.length)) blind = true;
      else throw error;
    }
  }
}

/** The libraries are slow to load, and most commands never think. */
export async function createBrain(settings: BrainSettings, options: BrainsOptions): Promise<Brain> {
  return isApiKind(settings.kind)
    ? (await import('./api/api-brain.ts')).createApiBrain(settings, options.env, options.secret)
    : (await import('./cli/cli-brain.ts')).createCliBrain(settings, options);
}
