export const SECRET_KINDS = ['password', 'pin', 'token', 'card', 'private-key', 'secret'] as const;
export type SecretKind = (typeof SECRET_KINDS)[number];

/** Where a secret stands in a text. */
export interface Finding {
  start: number;
  end: number;
  kind: SecretKind;
  /** Hardly anything but a real secret looks like this, so it is reason enough to hold back a file. */
  sure: boolean;
}

export const findingOf = (start: number, value: string, kind: SecretKind, sure: boolean): Finding => ({
  start,
  end: start + value.length,
  kind,
  sure,
});

export const valueIn = (text: string, { start, end }: Finding): string => text.slice(start, end);

/** In order, and with those that overlap joined, so that no part of either is left over. */
export function joined(findings: Finding[]): Finding[] {
  const result: Finding[] = [];
  for (const finding of findings.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || last.end <= finding.start) result.push({ ...finding });
    else Object.assign(last, { end: Math.max(last.end, finding.end), sure: last.sure || finding.sure });
  }
  return result;
}

/** Up to `length` characters before `at`, on its own line. */
export function lineBefore(text: string, at: number, length: number): string {
  const before = text.slice(Math.max(at - length, 0), at);
  return before.slice(before.lastIndexOf('\n') + 1);
}
