import { damaged, type ObjectId } from './object.ts';

export interface Person {
  readonly name: string;
  readonly email: string;
}

export interface Commit {
  readonly tree: ObjectId;
  readonly parents: readonly ObjectId[];
  readonly author: Person;
  /** When it was committed, in seconds. */
  readonly time: number;
  readonly message: string;
}

export const OWN_DOMAIN = 'crewfold.invalid';
const COMMITTER: Person = { name: 'Crewfold', email: `hub@${OWN_DOMAIN}` };

export function parseCommit(body: Buffer): Commit {
  const text = body.toString();
  const gap = text.indexOf('\n\n');
  const lines = (gap < 0 ? text : text.slice(0, gap)).split('\n');
  const values = (name: string) =>
    lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const [tree] = values('tree');
  if (!tree) throw damaged('a commit has no tree');
  const [, name = '', email = ''] = /^([^<]*)<([^>]*)>/.exec(values('author')[0] ?? '') ?? [];
  return {
    tree,
    parents: values('parent'),
    author: { name: name.trim(), email },
    time: Number(/> (\d{1,12}) /.exec(values('committer')[0] ?? '')?.[1] ?? 0),
    message: gap < 0 ? '' : text.slice(gap + 2),
  };
}

export function encodeCommit({ tree, parents, author, time, message }: Commit): Buffer {
  const lines = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${signature(time, author)}`,
    `committer ${signature(time)}`,
  ];
  return Buffer.from(`${lines.join('\n')}\n\n${message}`);
}

/** Valid for `git fsck` whatever the name holds. */
export function signature(time: number, { name, email }: Person = COMMITTER): string {
  const clean = (text: string) => text.replace(/[\p{Cc}<>]+/gu, ' ').trim() || 'unknown';
  const east = -new Date(time * 1000).getTimezoneOffset();
  const zone = Math.floor(Math.abs(east) / 60) * 100 + (Math.abs(east) % 60);
  return `${clean(name)} <${clean(email)}> ${time} ${east < 0 ? '-' : '+'}${String(zone).padStart(4, '0')}`;
}
