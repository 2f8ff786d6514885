import { type Cause, USER } from '../changes/change.ts';
import { type Commit, OWN_DOMAIN, type Person } from './git/commit.ts';

/** What a commit says about who made it and why. */
export interface Attribution {
  /** `user`, or an agent's id. */
  readonly author: string;
  readonly turn: string | null;
  readonly summary: string;
  readonly device?: string;
  /** The turn or commit that this one reverses. */
  readonly undoes?: string;
}

export interface Edit {
  readonly path: string;
  readonly verb: 'Add' | 'Edit' | 'Remove';
  readonly from?: string;
}

const MAX_SUBJECT_LENGTH = 200;
const PLAIN_VALUE = /^[\p{L}\p{N}_][\p{L}\p{N}_.:@#/+-]*$/u;
const BREAKS = /[\p{Cc}\u2028\u2029]+/gu;

export function personOf(name: string): Person {
  return { name, email: `${name.replace(/[^\w.-]+/g, '-')}@${OWN_DOMAIN}` };
}

/** The subject is one line and each value is plain or a JSON string, so no text can pose as a trailer. */
export function writeMessage(
  { author, summary, undoes }: Cause,
  device: string,
  edits: readonly Edit[],
): string {
  const subject = oneLine(summary ?? '') || oneLine(describe(edits));
  const trailers = Object.entries({
    Turn: author.turn,
    Agent: author.name === USER.name ? undefined : author.name,
    Device: author.device ?? device,
    Undoes: undoes,
  }).flatMap(([key, value]) =>
    value === undefined
      ? []
      : `Crewfold-${key}: ${PLAIN_VALUE.test(value) ? value : JSON.stringify(value)}\n`,
  );
  return `${subject}\n\n${trailers.join('')}`;
}

/** Trailers count only under one of our authors, which a rebase keeps and a `git commit` does not have. */
export function readMessage({ author, message }: Commit): Attribution {
  const [subject = '', ...body] = message.trim().split('\n\n');
  const lines = author.email.endsWith(`@${OWN_DOMAIN}`) ? (body.at(-1)?.split('\n') ?? []) : [];
  const trailer = (key: string): string | undefined => {
    const prefix = `Crewfold-${key}: `;
    const value = lines.find((line) => line.startsWith(prefix))?.slice(prefix.length);
    return value?.startsWith('"') ? unquote(value) : value;
  };
  const [device, undoes] = [trailer('Device'), trailer('Undoes')];
  return {
    author: trailer('Agent') ?? USER.name,
    turn: trailer('Turn') ?? null,
    summary: subject.replace(BREAKS, ' '),
    ...(device !== undefined && { device }),
    ...(undoes !== undefined && { undoes }),
  };
}

function unquote(value: string): string {
  try {
    return String(JSON.parse(value));
  } catch {
    return value;
  }
}

export function oneLine(text: string): string {
  const line = text.replace(BREAKS, ' ').trim();
  return line.length > MAX_SUBJECT_LENGTH
    ? `${line.slice(0, MAX_SUBJECT_LENGTH - 1).replace(/\p{Cs}$/u, '')}…`
    : line;
}

function describe(edits: readonly Edit[]): string {
  const moved = edits.find((edit) => edit.from !== undefined);
  if (moved && edits.length === 2 && edits.some((edit) => edit.path === moved.from)) {
    return `Rename ${moved.from} to ${moved.path}`;
  }
  const [first] = edits;
  const verb = edits.every((edit) => edit.verb === first?.verb) ? first?.verb : 'Change';
  return `${verb} ${edits.length > 2 ? `${edits.length} files` : edits.map((edit) => edit.path).join(' and ')}`;
}
