import { equal, ok } from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Corpus } from '../corpus/corpus.ts';
import { run } from '../harness/program.ts';
import { textAt } from '../harness/saves.ts';
import { byTurns, median, type Plan, timed } from '../harness/timing.ts';
import type { Device } from '../product/device.ts';
import type { Workbench } from '../workbench.ts';
import { cliDoor, type Door, httpDoor, LISTED, libraryDoor, NOTE, NOTE_PATH, REPLY } from './door.ts';

export const ACTIONS = ['list', 'search', 'set', 'history', 'say', 'undo'] as const;

type Times = Record<(typeof ACTIONS)[number], number>;

export interface DoorTimes {
  /** `node -e 0`, which every command pays. */
  nodeStart: number;
  doors: Record<string, Partial<Times>>;
}

const QUICK = { warmUp: 3, samples: 15 };
const SPAWNED = { warmUp: 1, samples: 5 };
const REOPENED = { warmUp: 0, samples: 3 };

let rounds = 0;

export async function timeDoors(bench: Workbench): Promise<DoorTimes> {
  const { corpus } = bench;
  const { host } = await bench.devices();
  const hub = await host.serve();
  await addScriptedBrain(host);
  const http = await timeDoor(QUICK, httpDoor(host.root, hub.api), corpus);
  const withHub = await timeDoor(SPAWNED, cliDoor(host), corpus);
  const [starts = []] = await byTurns(QUICK, () =>
    timed(() => run([process.execPath, '-e', '0'], { env: {} })),
  );
  await hub.program.stop();
  const alone = await timeDoor(REOPENED, cliDoor(host), corpus);
  const library = await timeDoor(QUICK, libraryDoor(await bench.openLibrary()), corpus);
  return {
    nodeStart: median(starts.map(([ms]) => ms)),
    doors: {
      'CLI, hub running': withHub,
      'CLI, no hub': alone,
      HTTP: http,
      Library: { ...library, say: undefined },
    },
  };
}

/**
 * Answers at once: first with a call that writes the message to the note, then with the reply. The message is the
 * last line, since the hub puts word of an undo before it.
 */
async function addScriptedBrain(device: Device): Promise<void> {
  await device.addBrain(({ messages, toolResults }) =>
    toolResults.length > 0
      ? { text: REPLY }
      : {
          calls: [
            { name: 'write_note', input: { path: NOTE, content: messages.at(-1)?.text.split('\n').at(-1) } },
          ],
        },
  );
}

async function timeDoor(plan: Plan, door: Door, corpus: Corpus): Promise<Times> {
  const [samples = []] = await byTurns(plan, () => eachAction(door, corpus, rounds++));
  return Object.fromEntries(ACTIONS.map((name) => [name, median(samples.map((it) => it[name]))])) as Times;
}

async function eachAction(door: Door, corpus: Corpus, round: number): Promise<Times> {
  const { path, key } = corpus.fact(round);
  const [list, items] = await timed(() => door.list());
  equal(items.length, Math.min(LISTED, corpus.facts.length));

  const [search, hits] = await timed(() => door.search(key));
  equal(hits[0]?.path, path);

  const importance = 100 + round;
  const expected = textAt(door.root, path).replace(/^importance: \d+$/m, `importance: ${importance}`);
  const [set] = await timed(() => door.set(path, importance));
  equal(textAt(door.root, path), expected);

  const message = `Write down number ${round}.`;
  const [say, { turn, reply }] = await timed(() => door.say(message));
  equal(reply, REPLY);
  equal(textAt(door.root, NOTE_PATH), message);

  const [history, commits] = await timed(() => door.history(path));
  ok(
    commits.length >= 2 && commits[0]?.paths.includes(path),
    `The history of ${path} lacks its last change.`,
  );

  const [undo] = await timed(() => door.undo(turn));
  ok(!existsSync(join(door.root, NOTE_PATH)), `Undoing ${turn} left its note.`);
  return { list, search, set, history, say, undo };
}
