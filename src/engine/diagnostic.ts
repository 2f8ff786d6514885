/** Something wrong with a file's content. Bad content is a value, never an exception. */
export interface Problem {
  /** Counted from 1, in the whole file. */
  line: number;
  severity: 'error' | 'warning';
  /** Stable and kebab-case. */
  code: string;
  /** Names the cause and a way out. */
  message: string;
}

export interface Diagnostic extends Problem {
  path: string;
}
