import micromatch from 'micromatch';

const count = (text: string, sign: string) => text.split(sign).length - 1;

/** A list in a file is split at its commas, and so is `*.{md,txt}`. This joins such pieces again. */
export function tidyGlobs(pieces: string[]): string[] {
  const globs: string[] = [];
  for (const piece of pieces) {
    const last = globs.at(-1) ?? '';
    globs.push(count(last, '{') > count(last, '}') ? `${globs.pop()},${piece}` : piece);
  }
  return globs.map((glob) =>
    glob
      .normalize('NFC')
      .replaceAll('\\', '/')
      .replace(/^(!?)(\.\/)+(?=.)/, '$1')
      .replace(/(?<=.)\/+$/, '')
      .replace(/^\.$/, '**'),
  );
}

export const isExclusion = (glob: string): boolean => glob.startsWith('!');

/** Whether it starts from the root or the home folder, and not from the data folder. */
export const isOutside = (path: string): boolean => /^!?(\/|~(\/|$)|[a-z]:\/)/i.test(path);

/** Letter case is ignored, and a folder's name stands for all that is in it. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const anyOf = (some: string[]) => {
    const all = some.flatMap((glob) => (glob.includes('*') ? [glob] : [glob, `${glob}/**`]));
    // Names hold brackets far more often than globs mean a group by them.
    const tests = all.map((glob) =>
      micromatch.matcher(glob.replace(/[()|]/g, '[$&]'), { nocase: true, dot: true }),
    );
    return (path: string) => tests.some((test) => test(path));
  };
  const isWanted = anyOf(globs.filter((glob) => !isExclusion(glob)));
  const isLeftOut = anyOf(globs.filter(isExclusion).map((glob) => glob.slice(1)));
  return (path) => isWanted(path.normalize('NFC')) && !isLeftOut(path.normalize('NFC'));
}
