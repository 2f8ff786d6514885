/** A tool call that has been made. */
export type Deed = { tool: string; input: unknown } & ({ result: string } | { error: string });

const LISTED = 200;
const IN_FULL_CHARACTERS = 45_000;
const SHORT_CHARACTERS = 300;

/** A line for each of a task's latest calls, of which only the newest are in full, so that they fit a model's context. */
export function recounted(deeds: Deed[]): string[] {
  let characters = 0;
  const lines = deeds
    .slice(-LISTED)
    .reverse()
    .map((deed) => {
      const line = JSON.stringify(deed);
      characters += line.length;
      return characters <= IN_FULL_CHARACTERS ? line : JSON.stringify(deed, shortened);
    });
  if (deeds.length > LISTED) lines.push(`[${deeds.length - LISTED} earlier calls are left out.]`);
  return lines.reverse();
}

const shortened = (_key: string, value: unknown) =>
  typeof value === 'string' && value.length > SHORT_CHARACTERS
    ? `${value.slice(0, SHORT_CHARACTERS)} […]`
    : value;
