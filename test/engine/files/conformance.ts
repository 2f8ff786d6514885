import { expect, onTestFinished, test } from 'vitest';
import { contentOf, textOf } from '../../../src/engine/files/content.ts';
import type { FileStore } from '../../../src/engine/files/file-store.ts';

export async function put(
  store: FileStore,
  path: string,
  data: string | Uint8Array | undefined,
  executable = false,
) {
  const expected = (await store.read(path))?.hash;
  const staged = await store.stage(path, data === undefined ? undefined : contentOf(data, executable));
  expect(await staged.apply(expected, () => {})).toBe(true);
  await store.flush();
}

/** What every side of the file port must do. */
export function conformsToFileStore(create: () => FileStore): void {
  const open = () => {
    const store = create();
    onTestFinished(() => store.close());
    const text = async (path: string) => {
      const file = await store.read(path);
      return file && textOf(file.bytes);
    };
    return { store, text, names: async (folder: string) => [...(await store.list(folder)).keys()].sort() };
  };

  test.each([
    ['text with a byte order mark and CRLF', new TextEncoder().encode('\ufeffа\r\n好🙂')],
    ['bytes that are not UTF-8', Uint8Array.of(0, 255, 254, 10)],
    ['nothing', new Uint8Array()],
  ])('a file of %s is read back as it was written', async (_, bytes) => {
    const { store } = open();
    await put(store, 'a/b/заметка.md', bytes);
    const file = await store.read('a/b/заметка.md');
    expect([...(file?.bytes ?? [1])]).toEqual([...bytes]);
    expect(file?.hash).toBe(contentOf(bytes).hash);
    expect(await store.stat('a/b/заметка.md')).toMatchObject({ kind: 'file', size: bytes.length });
    expect(await store.stat('a/b')).toMatchObject({ kind: 'folder' });
  });

  test('what is missing, is a folder or lies below a file reads as nothing', async () => {
    const { store, names } = open();
    await put(store, 'a/b.md', 'b');
    for (const path of ['missing.md', 'a', 'a/b.md/c']) expect(await store.read(path)).toBeUndefined();
    expect(await names('missing')).toEqual([]);
  });

  test('a staged write is invisible, and leaves nothing when it is discarded', async () => {
    const { store, names } = open();
    const staged = await store.stage('new/a.md', contentOf('a'));
    expect(await names('')).toEqual([]);
    staged.discard();
    expect(await names('')).toEqual([]);
  });

  test.each([
    ['a replacement', 'old', 'ours'],
    ['a removal', 'old', undefined],
    ['a creation', undefined, 'ours'],
  ])('%s does nothing if the file changed after it was staged', async (_, old, ours) => {
    const { store, text } = open();
    if (old) await put(store, 'a.md', old);
    const staged = await store.stage('a.md', ours ? contentOf(ours) : undefined);
    await put(store, 'a.md', 'theirs');
    expect(await staged.apply(old && contentOf(old).hash, () => {})).toBe(false);
    expect(await text('a.md')).toBe('theirs');
  });

  test('a file can give way to a folder of its name, and take it back', async () => {
    const { store, text } = open();
    await put(store, 'a', 'file');
    const inside = await store.stage('a/b', contentOf('inside'));
    await put(store, 'a', undefined);
    expect(await inside.apply(undefined, () => {})).toBe(true);
    expect(await text('a/b')).toBe('inside');
    await put(store, 'a/b', undefined);
    await put(store, 'a', 'file again');
    expect(await text('a')).toBe('file again');
  });

  test('the executable bit is kept and can be cleared', async () => {
    const { store } = open();
    await put(store, 'run.sh', 'true', true);
    expect((await store.read('run.sh'))?.executable).toBe(true);
    await put(store, 'run.sh', 'true', false);
    expect((await store.read('run.sh'))?.executable).toBe(false);
  });

  test('a stamp that was given out never stands for other content', async () => {
    const { store } = open();
    await put(store, 'a.md', 'one');
    await expect.poll(async () => (await store.stat('a.md'))?.stamp).not.toBe('');
    const stamp = (await store.stat('a.md'))?.stamp;
    await put(store, 'a.md', 'two');
    expect((await store.stat('a.md'))?.stamp).not.toBe(stamp);
  });

  test.each([
    '../a',
    '/etc/a',
    'a/../../b',
    'a//b',
    '.git/config',
    'a/.GIT/x',
    'git~1/x',
    '.git./x',
    'a\\b',
    'a\0',
  ])('the path %j is refused', async (path) => {
    const { store } = open();
    await expect(store.read(path)).rejects.toMatchObject({ code: 'bad-path' });
    await expect(store.stage(path, contentOf('x'))).rejects.toMatchObject({ code: 'bad-path' });
  });

  test('a watcher hears of a new file', async () => {
    const { store } = open();
    const hints: string[] = [];
    const watch = await store.watch({
      hint: (path) => hints.push(path),
      skips: () => false,
      failed: expect.unreachable,
    });
    onTestFinished(() => watch.close());
    await put(store, 'a.md', 'a');
    await expect.poll(() => hints).toContain('a.md');
  });
}
