import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { CrewfoldError } from '../engine/errors.ts';
import type { BrainSettings } from './settings.ts';

const SECONDS: Record<string, number> = {
  'brain-rate-limited': 300,
  'brain-stalled': 300,
  'brain-signed-out': 60,
  'brain-key-refused': 60,
};
const LONGEST_SECONDS = 3600;

const Saved = z.record(z.string(), z.object({ until: z.number(), cause: z.string() }));

/**
 * The brains that go last for a while. They are kept in a file, since with no hub running each command is a new
 * process. A brain that is added again with other settings starts afresh.
 */
export class Rests {
  private readonly file;

  constructor(private readonly folder: string) {
    this.file = join(folder, 'rests.json');
  }

  /** Why each brain rests, if it does, from one reading of the file. */
  causes(): (settings: BrainSettings) => string | undefined {
    const rests = this.read();
    return (settings) => rests[keyOf(settings)]?.cause;
  }

  begin(settings: BrainSettings, { code, details }: CrewfoldError, cause: string): void {
    if (!SECONDS[code]) return;
    const seconds = Math.min(Object(details).retryAfterSeconds ?? SECONDS[code], LONGEST_SECONDS);
    this.write({ ...this.read(), [keyOf(settings)]: { until: Date.now() + seconds * 1000, cause } });
  }

  end(settings: BrainSettings): void {
    const { [keyOf(settings)]: ended, ...others } = this.read();
    if (ended) this.write(others);
  }

  private read(): z.infer<typeof Saved> {
    try {
      const saved = Saved.parse(JSON.parse(readFileSync(this.file, 'utf8')));
      return Object.fromEntries(Object.entries(saved).filter(([, { until }]) => until > Date.now()));
    } catch {
      return {};
    }
  }

  private write(rests: z.infer<typeof Saved>): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.file, JSON.stringify(rests));
    } catch {
      // Without the file, a brain is merely tried again sooner.
    }
  }
}

const keyOf = ({ name, kind, url, model, keyEnv, command, timeout }: BrainSettings) =>
  JSON.stringify([name, kind, url, model, keyEnv, command, timeout]);
