import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreNote } from '../../../src/team/inbox/restore.ts';
import { filesIn } from '../../support/tree.ts';
import { TestHost, type TestReplica } from './network.ts';

/** Each byte is one character, as `filesIn` gives them. */
type Files = Record<string, string>;

const PAGE = readFileSync(new URL('../../../docs/merging.md', import.meta.url), 'utf8');

const bytesIn = (line: string) =>
  Buffer.from(line)
    .toString('latin1')
    .replace(/\\r|\\x(\w\w)/g, (_, hex) => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '\r'));

const examples = PAGE.split(/^### /m)
  .slice(1)
  .map((section) => ({
    title: section.split('\n')[0],
    sides: sidesIn(/```text\n(.*?)\n```/s.exec(section)?.[1] ?? ''),
  }));

function sidesIn(block: string): Record<string, Files | undefined> {
  const sides: Record<string, Files> = {};
  let [files, path]: [Files, string] = [{}, ''];
  for (const row of block.split('\n')) {
    const [, label, name, line] = /^(\w*) +(?:\(no file\)|(.*?) *\| ?(.*))$/.exec(row) ?? expect.fail(row);
    if (label) files = sides[label] = {};
    path = name || path;
    if (line !== undefined) files[path] = `${files[path] ?? ''}${bytesIn(line)}\n`;
  }
  return sides;
}

async function leave(side: TestHost | TestReplica, files: Files = {}): Promise<void> {
  for (const path of Object.keys(side.files)) if (!(path in files)) rmSync(join(side.root, path));
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text, 'latin1')]);
  await side.save(Object.fromEntries(entries));
}

test.each(examples)('the example "$title" merges as the page says', async ({ sides }) => {
  expect(Object.keys(sides).slice(0, 4)).toEqual(['before', 'host', 'replica', 'result']);
  const host = await TestHost.start();
  await leave(host, sides.before);
  const replica = await host.join();
  await replica.disconnect();
  await leave(host, sides.host);
  await leave(replica, sides.replica);
  await host.synced();
  expect(host.files).toEqual(sides.result);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
  if (!sides.restored) return expect(host.notes).toEqual([]);

  await replica.disconnect();
  const { replaced } = await restoreNote({ queue: replica.queue }, '');
  await host.synced();
  expect(host.files).toEqual(sides.restored);
  if (!replaced) return expect(host.notes).toEqual([]);
  await restoreNote({ queue: host.queue }, replaced);
  await host.synced();
  expect(replica.files).toEqual(sides.result);
});
