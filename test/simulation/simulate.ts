import { isDeepStrictEqual } from 'node:util';
import { isWithin } from '../../src/engine/files/paths.ts';
import { Chance } from './chance.ts';
import { inSimulatedTime } from './clock.ts';
import type { Plan } from './plan.ts';
import { wordsIn } from './texts.ts';
import { FIRST_FILES, User } from './user.ts';
import { World } from './world.ts';

/** Long enough for the rescan that a hub makes now and then. */
const IDLE_MS = 65_000;

export interface Fault {
  kind: 'error' | 'restless' | 'different' | 'lost' | 'doubled' | 'copied';
  detail: string;
}

export interface Outcome {
  fault: Fault | undefined;
  story: string[];
  /** What the host holds in the end. */
  files: Record<string, string>;
}

/** The outcome depends on the plan alone. */
export function simulate({ seed, devices, steps }: Plan): Promise<Outcome> {
  const chance = new Chance(~seed);
  return inSimulatedTime(chance, async () => {
    const world = new World(chance, devices, FIRST_FILES);
    const user = new User(world);
    for (const device of world.devices) device.start();
    await world.pass(100);
    // Some runs begin in the middle of the first sync.
    await world.pass(seed % 8 === 0 ? 15 : 500);
    for (const device of world.devices) await user.backUp(device);
    for (const step of steps) await user.take(step);
    const fault = (await unrest(world)) ?? disagreement(world) ?? damage(world.host.disk.files(), user);
    return { fault, story: user.story, files: world.host.disk.files() };
  });
}

async function unrest(world: World): Promise<Fault | undefined> {
  const settled = await world.settle();
  const { activity } = world;
  if (settled) await world.pass(IDLE_MS);
  const diagnostics = world.devices.flatMap((device) =>
    device.diagnostics().map(({ path, message }) => `${device.name}: ${path}: ${message}`),
  );
  const [error] = [...world.errors, ...diagnostics];
  if (error) return { kind: 'error', detail: error };
  if (settled && world.activity === activity) return undefined;
  return { kind: 'restless', detail: 'writes or messages go on' };
}

function disagreement({ host, replicas }: World): Fault | undefined {
  for (const { name, disk, tracking } of replicas) {
    if (!isDeepStrictEqual(disk.files(), host.disk.files()))
      return { kind: 'different', detail: `${name} has ${JSON.stringify(disk.files())}` };
    if (tracking?.changed.size !== 0 || tracking.untracked.size > 0)
      return { kind: 'different', detail: `${name} still has unsent changes` };
  }
  return undefined;
}

function damage(files: Record<string, string>, user: User): Fault | undefined {
  const kept = new Set(wordsIn(Object.values(files).join()));
  const texts = Object.entries(files).flatMap(([path, text]) => (isWithin('inbox', path) ? [] : [text]));
  const repeats = (text: string) =>
    wordsIn(text).filter((word, index, all) => all.indexOf(word) !== index && !user.limits.mayDouble(word));
  const found: [Fault['kind'], string[]][] = [
    ['lost', [...user.owed].filter((word) => !kept.has(word))],
    ['doubled', texts.flatMap(repeats)],
    ['copied', user.limits.mayCopyFiles ? [] : repeats(texts.join())],
  ];
  const [kind, words] = found.find(([, some]) => some.length > 0) ?? [];
  return kind && { kind, detail: String(words) };
}
