import { CrewfoldError } from '../engine/errors.ts';
import { attempt, briefed, createBrain } from './attempt.ts';
import type { Brain, BrainEvent, BrainRequest, Wish } from './brain.ts';
import { choiceOf } from './choice.ts';
import { type Candidate, candidatesOf, noBrain, noLentBrain } from './choose.ts';
import type { Inspection } from './cli/inspect.ts';
import { causeOf, HandOver, NOT_READY } from './hand-over.ts';
import { alone, HERE, type Lenders, partsOf } from './lenders.ts';
import { lineUp } from './line-up.ts';
import { Rests } from './rests.ts';
import { type BrainSettings, type Environment, isApiKind } from './settings.ts';

export interface BrainsOptions {
  /** Those added on this device, as they are now. */
  configured(): BrainSettings[];
  env: Environment;
  /** A key by its name in the vault, for a `keyEnv` that the environment lacks. */
  secret(name: string): string | undefined;
  /** A folder in device state that the brains may fill. */
  folder: string;
}

export type RelayEvent =
  | BrainEvent
  /** This brain is being tried. What follows is its work. */
  | { type: 'brain'; name: string }
  /** For the user: a brain in the list is unknown or not ready, or has handed over. */
  | { type: 'warning'; message: string };

export interface Preview {
  brain: string;
  model?: string | undefined;
  effort?: string | undefined;
  /** With what the brain adds of itself. */
  instructions: string;
}

/** Another brain would not help: the user stopped it, or the model was looping or said no. */
const FINAL = ['brain-aborted', 'brain-too-many-steps', 'brain-declined'];

/**
 * This device's brains, and those that `lenders` adds. `wanted` is an agent's ordered list; without one, every
 * installed CLI and then `api:*`.
 */
export class Brains {
  private readonly rests: Rests;

  constructor(private readonly options: BrainsOptions) {
    this.rests = new Rests(options.folder);
  }

  /** Runs one turn on the first brain that is ready, then on the next if it fails. Keeps the promises of `Brain.think`. */
  async *think(
    wanted: string[] | undefined,
    request: BrainRequest,
    lenders = alone,
  ): AsyncIterable<RelayEvent> {
    const { ready, notes, wishFor, none } = this.plan(wanted, request, lenders);
    if (ready.length === 0) throw none([]);
    for (const message of notes) yield { type: 'warning', message };
    const handOver = new HandOver(request);
    const failures: CrewfoldError[] = [];
    for (const [at, candidate] of ready.entries()) {
      const { settings } = candidate;
      yield { type: 'brain', name: settings.name };
      try {
        for await (const event of attempt(candidate, this.options, wishFor(settings), handOver)) {
          if (event.type === 'done') this.rests.end(settings);
          const text = event.type === 'text' && handOver.text(event.text);
          if (event.type !== 'text') yield event;
          else if (text) yield { type: 'text', text };
        }
        return;
      } catch (error) {
        if (!(error instanceof CrewfoldError) || FINAL.includes(error.code)) throw error;
        const cause = causeOf(settings.name, error);
        this.rests.begin(settings, error, cause);
        failures.push(error);
        if (at < ready.length - 1) yield { type: 'warning', message: handedOver(cause) };
      }
    }
    const failure = failures.findLast(({ code }) => !NOT_READY.includes(code));
    const last = failures.at(-1);
    if (failure && last && failure !== last) yield { type: 'warning', message: last.message };
    throw failure ?? none(failures);
  }

  /** Who would answer, and how. No model is called. Rejects as `think` does if no brain is ready. */
  async preview(
    wanted: string[] | undefined,
    request: Wish & { instructions: string },
    lenders = alone,
  ): Promise<Preview> {
    const { ready, wishFor, none } = this.plan(wanted, request, lenders);
    const failures: CrewfoldError[] = [];
    for (const { settings, lent } of ready) {
      const { problem, model } = await (lent?.inspect() ?? this.inspect(settings));
      if (problem) {
        failures.push(problem);
        continue;
      }
      const choice = choiceOf(settings, wishFor(settings));
      const instructions = briefed(request.instructions, settings.name, choice);
      return { brain: settings.name, ...choice, model: choice.model ?? model, instructions };
    }
    throw none(failures);
  }

  /** Every brain that this device knows of, in the default order. `resting` says why one goes last for now. */
  list(): (Candidate & { resting: string | undefined })[] {
    const whyResting = this.rests.causes();
    return candidatesOf(this.options).map((each) => ({ ...each, resting: whyResting(each.settings) }));
  }

  /** Starts a CLI to see whether it works. No model is called, so there is nothing to learn of an API. */
  async inspect(settings: BrainSettings): Promise<Inspection> {
    if (isApiKind(settings.kind)) return {};
    return (await import('./cli/inspect.ts')).inspectCli(settings, this.options);
  }

  /** One brain by itself, with no second try and no hand-over. */
  create(settings: BrainSettings): Promise<Brain> {
    return createBrain(settings, this.options);
  }

  private plan(wanted: string[] | undefined, { model, exactModel, effort, depth }: Wish, lenders: Lenders) {
    const known = candidatesOf(this.options);
    const whyResting = this.rests.causes();
    const withRest = (each: Candidate) => ({ ...each, resting: whyResting(each.settings) });
    const line = lineUp(wanted, known, lenders).map((entry) =>
      typeof entry === 'string' ? entry : withRest(entry),
    );
    const usable = line.filter((entry) => typeof entry !== 'string').filter(({ problem }) => !problem);
    const awake = usable.filter(({ resting }) => !resting);
    const ready = [...new Set([...awake, ...usable])];
    const reasonOf = (entry: (typeof line)[number]) =>
      typeof entry === 'string' ? entry : (entry.problem?.of(entry.settings.name).message ?? []);
    const ahead = line.slice(0, ready[0] && line.indexOf(ready[0]));
    const notes = line.flatMap((entry) => {
      if (typeof entry === 'string') return entry;
      if (!ahead.includes(entry) || (entry.absent && !isApiKind(entry.settings.kind))) return [];
      return entry.problem ? reasonOf(entry) : handedOver(entry.resting ?? '');
    });
    const [first] = line;
    return {
      ready,
      notes,
      wishFor: (settings: BrainSettings): Wish => {
        const isFirst = typeof first === 'object' && first.settings === settings;
        return { model, effort, depth, exactModel: isFirst ? exactModel : undefined };
      },
      none(failures: CrewfoldError[]) {
        const reasons = [...line.flatMap(reasonOf), ...failures.map(({ message }) => message)];
        const machines = [undefined, ...(wanted ?? []).map((entry) => partsOf(entry).machine)];
        if (!machines.some((machine) => lenders(machine).includes(HERE))) return noLentBrain(reasons);
        const tried = line.map((entry) => typeof entry === 'object' && entry.settings);
        return noBrain(reasons, known.filter(({ settings }) => !tried.includes(settings)).map(withRest));
      },
    };
  }
}

const handedOver = (cause: string) => `${cause} The next brain takes over.`;
