/** Text from files and models stays text: it cannot move the cursor or talk to the terminal. */
export const inert = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (sign) => (sign === '\r' ? '' : '\ufffd'));

let progressShown = false;

function clearProgress(): void {
  if (progressShown) process.stderr.write('\r\x1b[K');
  progressShown = false;
}

export function write(text: string): void {
  clearProgress();
  process.stdout.write(inert(text));
}

export function print(text: string): void {
  if (text) write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  clearProgress();
  process.stdout.write(`${JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0)}\n`);
}

/** For people, on standard error, so that a script's output stays clean. */
export function tell(message: string): void {
  clearProgress();
  process.stderr.write(`${inert(message)}\n`);
}

const QUIET_AT_FIRST_MS = 500;
let nextProgressAt = QUIET_AT_FIRST_MS;

/** One line that rewrites itself in a terminal; elsewhere a line now and then. Quick work shows none. */
export function progress(message: string): void {
  if (performance.now() < nextProgressAt) return;
  nextProgressAt = performance.now() + (process.stderr.isTTY ? 100 : 3000);
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${message}` : `${message}\n`);
  progressShown = process.stderr.isTTY;
}

/** Aligned columns. In a terminal the last one is cut to fit. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ').trim()));
  const widths = (cells[0] ?? []).map((_, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const room = process.stdout.columns || 200;
  return cells
    .map((row) => {
      const start = row
        .slice(0, -1)
        .map((cell, at) => `${cell.padEnd(widths[at] ?? 0)}  `)
        .join('');
      const [last = '', left = 0] = [row.at(-1), Math.max(room - start.length, 20)];
      return (start + (last.length > left ? `${last.slice(0, left - 1).toWellFormed()}…` : last)).trimEnd();
    })
    .join('\n');
}

export const counted = (count: number, noun: string): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
