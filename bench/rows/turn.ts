import { equal, ok } from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatMessage } from '../../src/team/conversations/transcript.ts';
import { startModelServer } from '../../test/support/model-server.ts';
import { Prose } from '../corpus/prose.ts';
import { afterRow } from '../harness/cleanup.ts';
import { flushDisks } from '../harness/program.ts';
import { byTurns, now } from '../harness/timing.ts';
import { AGENT, type Device } from '../product/device.ts';
import { type Row, timesAt } from './row.ts';

const TARGET = { must: 2, goal: 1.25 };
/** Few enough that the empty folder's dialog stays short, and the long one is not summed up meanwhile. */
const PLAN = { warmUp: 0, samples: 15, gapMs: 100 };
const WARM_UP = 30;
const MESSAGES = 10_000;
const SINCE_SUMMARY = 48;

export const turn: Row = async (bench) => {
  const [empty, daily, flat] = [bench.newDevice(), bench.newDevice(), bench.newDevice()];
  for (const { root } of [daily, flat]) bench.corpus.writeTo(root);
  writeDialog(daily.root, 50, true);
  writeDialog(flat.root, MESSAGES, false);
  const timers = [await timerFor(empty), await timerFor(daily), await timerFor(flat)];
  await flushDisks();
  const [theirs = [], ours = [], worst = []] = await byTurns(PLAN, ...timers);
  const compared = { peer: 'an empty folder', theirs, target: TARGET };
  return [
    timesAt(50, { measure: 'Message to model request, with a 10,000-message dialog', ours, ...compared }),
    timesAt(50, { measure: 'The same, in one file and with no summary', ours: worst, ...compared }),
  ];
};

function writeDialog(root: string, perDay: number, isSummedUp: boolean): void {
  const prose = new Prose(3);
  const folder = join(root, 'conversations', AGENT);
  const instant = (n: number) =>
    new Date(Date.UTC(2025, 0, 1 + Math.floor(n / perDay), 0, 0, n % perDay)).toISOString();
  mkdirSync(folder, { recursive: true });
  for (let first = 0; first < MESSAGES; first += perDay) {
    const day = Array.from({ length: perDay }, (_, at) => {
      const [role, length] = at % 2 ? (['agent', 500] as const) : (['user', 100] as const);
      return formatMessage({ role, at: instant(first + at), text: prose.paragraphs(length) }, role, '00:00');
    });
    writeFileSync(join(folder, `${instant(first).slice(0, 10)}.md`), day.join(''));
  }
  const summary = `---\nupTo: "${instant(MESSAGES - SINCE_SUMMARY - 1)}"\n---\n${prose.paragraphs(3000)}\n`;
  if (isSummedUp) writeFileSync(join(folder, 'summary.md'), summary);
}

/** Times one message over HTTP, until the model server has read its request. It refuses to write summaries. */
async function timerFor(device: Device) {
  let asked = { at: 0, text: '' };
  const model = await startModelServer(({ messages, tools }) => {
    if (tools.length === 0) return { fail: { status: 400 } };
    asked = { at: now(), text: messages.at(-1)?.text ?? '' };
    return { text: 'Yes.' };
  });
  afterRow(() => model.close());
  const { api } = await device.serve();
  await api('brains/add', { name: 'bench', kind: 'openai-compatible', url: model.url, model: 'none' });
  const say = async (agent: string, round: number) => {
    const [start, text] = [now(), `Is number ${round} a good one?`];
    equal((await api<{ reply: string }>('say', { agent, text })).reply, 'Yes.');
    ok(asked.text.endsWith(text), 'The model did not get the message.');
    return asked.at - start;
  };
  for (let round = 0; round < WARM_UP; round++) await say('researcher', round);
  return (round: number) => say(AGENT, round);
}
