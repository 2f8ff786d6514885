import { execFileSync } from 'node:child_process';
import { chmodSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { contentOf } from '../../../src/engine/files/content.ts';
import { decode, encode } from '../../../src/engine/state/encoding.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';
import { TestHost, type TestReplica } from './network.ts';

async function run(side: TestHost | TestReplica, script: string): Promise<void> {
  for (const step of script.split('; ')) {
    execFileSync('sh', ['-ec', step], { cwd: side.root });
    await side.queue.settle();
  }
}

async function pair(files: Record<string, string | Uint8Array>) {
  const host = await TestHost.start(files);
  return { host, replica: await host.join() };
}

const START = { a: 'one two three\n', 'd/b': 'other\n' };
const { 'd/b': b } = START;

test.each([
  ['a new file', 'echo new > d/c', { ...START, 'd/c': 'new\n' }],
  ['an edit', 'echo four >> a', { ...START, a: 'one two three\nfour\n' }],
  ['a rename', 'mv a d/a', { 'd/a': START.a, 'd/b': b }],
  ['a rename and an edit', 'mv a z; echo four >> z', { z: 'one two three\nfour\n', 'd/b': b }],
  ['a swap of names', 'mv a t; mv d/b a; mv t d/b', { a: b, 'd/b': START.a }],
  ['a deletion', 'rm -r d', { a: START.a }],
  ['a folder in the place of a file', 'rm a; mkdir a && echo in > a/in', { 'a/in': 'in\n', 'd/b': b }],
  ['bytes that are not text', "printf '\\377\\0' > a", { ...START, a: '\xff\0' }],
])('%s travels both ways', async (_, script, expected) => {
  for (const from of ['host', 'replica'] as const) {
    const sides = await pair(START);
    const third = await sides.host.join();
    await run(sides[from], script);
    await sides.host.synced();
    expect([sides.host, sides.replica, third].map(({ root }) => filesIn(root))).toEqual([
      expected,
      expected,
      expected,
    ]);
  }
});

test.each([
  [
    'edits to one line',
    'echo ONE two three > a',
    'echo one two THREE > a',
    { a: 'ONE two THREE\n' },
    undefined,
  ],
  ['the same edit', 'echo one 2 three > a', 'echo one 2 three > a', { a: 'one 2 three\n' }, undefined],
  ['two appends', 'echo host >> a', 'echo laptop >> a', { a: 'one two three\nhost\nlaptop\n' }, undefined],
  [
    'an overlap',
    'echo one Monday three > a',
    'echo one Friday three > a',
    { a: 'one Monday three\n' },
    'Friday',
  ],
  ['a rename and an edit', 'mv a z', 'echo four >> a', { z: 'one two three\nfour\n' }, undefined],
  ['an edit and a rename', 'echo four >> a', 'mv a z', { z: 'one two three\nfour\n' }, undefined],
  ['a deletion and an edit', 'rm a', 'echo four >> a', { a: 'one two three\nfour\n' }, undefined],
  ['an edit and a deletion', 'echo four >> a', 'rm a', { a: 'one two three\nfour\n' }, undefined],
  ['two renames', 'mv a y', 'mv a z', { y: START.a }, undefined],
  ['one new path', 'rm a; echo host > n', 'echo laptop > n', { n: 'host\n' }, 'laptop'],
  [
    'a rename onto a new file',
    'echo host > z.md',
    'mv a z.md',
    { 'z.md': 'host\n', 'z 2.md': START.a },
    undefined,
  ],
  [
    'a file against a folder',
    'mv a n',
    'mkdir n && echo in > n/in',
    { n: START.a, 'n 2/in': 'in\n' },
    undefined,
  ],
])('%s, made apart, lose nothing', async (_, onHost, onReplica, expected, setAside) => {
  const { host, replica } = await pair({ a: START.a });
  await replica.disconnect();
  await run(host, onHost);
  await run(replica, onReplica);
  await host.synced();
  expect(host.files).toEqual(expected);
  expect(host.notes).toEqual(setAside ? [expect.stringContaining(setAside)] : []);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('exact bytes and the executable bit survive edits', async () => {
  const { host, replica } = await pair({ a: '\ufeff🙂 а\r\n好' });
  await replica.save({ a: '\ufeff🙃 а\r\n好\r' });
  chmodSync(`${replica.root}/a`, 0o755);
  await replica.queue.settle();
  await host.synced();
  expect(host.files).toEqual({ a: Buffer.from('\ufeff🙃 а\r\n好\r').toString('latin1') });
  expect(statSync(`${host.root}/a`).mode & 0o100).toBe(0o100);
});

test('one character in a long file costs few bytes, either way and after a reconnection', async () => {
  const text = Array.from({ length: 10_000 }, (_, n) => `line ${n}\n`).join('');
  const { host, replica } = await pair({ a: text });
  for (const [round, side] of [host, replica, host, replica, host].entries()) {
    if (round > 2) await replica.disconnect();
    replica.bytes = 0;
    await side.save({ a: text.replace('line 5000', `line 5000${round}`) });
    await replica.synced();
    expect(replica.files).toEqual(host.files);
    expect(replica.bytes).toBeLessThan(1500);
  }
});

test('a batch whose acknowledgement was lost is not applied again', async () => {
  const { host, replica } = await pair({ a: 'start\n' });
  await replica.save({ a: 'start\nlaptop\n' });
  await expect.poll(() => replica.deliver('toHost').then(() => host.files.a)).toBe('start\nlaptop\n');
  await replica.stop();
  await host.save({ a: 'start\nreworded\n' });
  await replica.open();
  await host.synced();
  expect([host.files, replica.files, host.notes]).toEqual([
    { a: 'start\nreworded\n' },
    { a: 'start\nreworded\n' },
    [],
  ]);
});

test('a host that lost its state merges with its replicas, and deletes and doubles nothing', async () => {
  const { host, replica } = await pair({ same: 'same\n', edited: 'one\n' });
  await host.stop();
  host.state = new MemoryState();
  await replica.save({ edited: 'one\ntwo\n', made: 'made\n' });
  await host.open();
  await host.synced();
  expect(host.files).toMatchObject({ same: 'same\n', made: 'made\n' });
  expect([host.files.edited, ...host.notes].join().match(/^\+?two$/gm)).toHaveLength(1);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('a host put back from a backup rolls nothing back', async () => {
  const { host, replica } = await pair({ a: 'one\n', b: 'one\n' });
  const [files, state] = [host.files, new Map(await host.state.entries(''))];
  await replica.save({ a: 'one\nprecious\n', made: 'made\n' });
  await host.synced();
  await host.stop();
  execFileSync('rm', ['made'], { cwd: host.root });
  host.state = new MemoryState();
  await host.state.write(state);
  writeFiles(host.root, files);
  await host.open();
  for (const line of ['two', 'three', 'four']) await run(host, `echo ${line} >> a && echo ${line} >> b`);
  await host.synced();
  expect(host.files).toMatchObject({ b: 'one\ntwo\nthree\nfour\n', made: 'made\n' });
  expect(host.notes).toEqual([expect.stringContaining('+precious')]);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('a file that the host cannot write stays unsent, says why, and holds up no other', async () => {
  const { host, replica } = await pair({ a: 'a', b: 'b' });
  chmodSync(`${host.root}/a`, 0o444);
  await replica.save({ a: 'A', b: 'B' });
  await replica.synced();
  expect([host.files, replica.files]).toEqual([
    { a: 'a', b: 'B' },
    { a: 'A', b: 'B' },
  ]);
  expect(replica.session?.diagnostics()).toMatchObject([
    { path: 'a', message: expect.stringContaining('read-only') },
  ]);
  chmodSync(`${host.root}/a`, 0o644);
  await replica.disconnect();
  await replica.synced();
  expect(host.files).toEqual({ a: 'A', b: 'B' });
});

test('ignoring a file on one side deletes it on neither', async () => {
  const { host, replica } = await pair({ 'a.log': 'a' });
  await host.save({ '.gitignore': '*.log\n' });
  await host.synced();
  await replica.queue.settle();
  await host.synced();
  expect([host.files['a.log'], replica.files['a.log']]).toEqual(['a', 'a']);
});

test('what is in the folder during a pause is never shared', async () => {
  const { host, replica } = await pair({ a: 'main\n' });
  host.paused = 'HEAD is on another branch.';
  await run(host, 'rm a; echo other > b');
  await replica.save({ a: 'main\nlaptop\n' });
  const heard = () => replica.deliver('toHost').then(() => replica.deliver('toReplica'));
  await expect.poll(() => heard().then(() => replica.session?.progress.paused)).toBe(host.paused);
  await run(host, 'rm b; echo main > a');
  host.paused = undefined;
  await host.synced();
  expect([host.files, replica.files]).toEqual([{ a: 'main\nlaptop\n' }, { a: 'main\nlaptop\n' }]);
});

test.each(['../out', '.git/config', '.env'])('a replica cannot write %s on the host', async (path) => {
  const { host, replica } = await pair({});
  const { hash, bytes } = contentOf('x');
  replica.toHost.push(
    encode({
      type: 'batches',
      batches: [{ id: 'x', seq: 1, file: { path, hash, executable: false }, bytes }],
    }),
  );
  await expect
    .poll(() => replica.deliver('toHost').then(() => replica.toReplica.map(decode)))
    .toMatchObject([{ type: 'refused' }]);
  expect(host.files).toEqual({});
});

test('a malformed message closes that connection alone', async () => {
  const { host, replica } = await pair({ a: 'a' });
  const other = await host.join();
  replica.toHost.push(Uint8Array.of(117, 255, 255, 255));
  await expect(replica.synced()).rejects.toThrow(/malformed/);
  await host.save({ a: 'b' });
  await other.synced();
  expect(other.files).toEqual({ a: 'b' });
});
