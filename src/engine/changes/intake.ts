import { CrewfoldError } from '../errors.ts';
import { sameVersion } from '../files/content.ts';
import type { FileStore } from '../files/file-store.ts';
import { foldersAbove, nameOf, parentOf, pathFault } from '../files/paths.ts';
import { Spellings, spellingTest } from '../files/spellings.ts';
import type { Sighting, Survey } from '../files/survey.ts';
import type { Ledger } from './ledger.ts';
import { findRenames, mayBeHalfSaved, type Save } from './saves.ts';

/** How long half a save is given to become a whole one. */
export const HALF_SAVE_MS = 80;
const LONGEST_WAIT_MS = 2000;
const FILES_PER_PASS = 500;
const BYTES_PER_PASS = 16 * 1024 * 1024;

interface Waiting {
  hash: string | undefined;
  since: number;
}

/** Turns hints into saves that are ready to be taken in. Every method but `hint` runs inside the queue. */
export class Intake {
  private readonly hints = new Set<string>();
  /** Files to read. */
  private readonly suspects = new Set<string>();
  /** Paths that look half saved, with what they held and since when. */
  private readonly waiting = new Map<string, Waiting>();
  /** Large files that were still being read when they were looked at. */
  readonly unread = new Set<string>();
  private lastMissing = 0;

  constructor(
    private readonly store: FileStore,
    private readonly survey: Survey,
    private readonly ledger: Ledger,
  ) {}

  get backlog(): number {
    return this.hints.size + this.suspects.size;
  }

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  isPending(path: string): boolean {
    return this.suspects.has(path) || this.waiting.has(path);
  }

  pending(): string[] {
    return [...this.suspects, ...this.waiting.keys()];
  }

  /** Reads the top `.gitignore`, so that the watcher can skip what it names from the start. */
  readRules(): Promise<void> {
    return this.survey.readGitignore('');
  }

  /** Returns whether the hint is worth a pass. */
  hint(path: string): boolean {
    const changesRules = path !== '.git' && ['.gitignore', '.git'].includes(nameOf(path));
    const target = changesRules || (pathFault(path) && path !== '.git') ? parentOf(path) : path;
    if (target !== '' && this.survey.rules.ignores(target) && this.survey.rules.ignores(target, true))
      return false;
    this.hints.add(pathFault(target) ? '' : target);
    if (nameOf(path) === '.gitignore') this.hints.add(path);
    return true;
  }

  suspect(paths: Iterable<string>): void {
    for (const path of paths) this.suspects.add(path);
  }

  /** The paths below `folder` whose stamps say that they may have changed, the missing ones first. */
  async scan(folder: string): Promise<string[]> {
    const found = await this.survey.walk(folder);
    const paths = this.ledger.pathsWithin(folder).filter((path) => !found.has(path));
    for (const [path, stamp] of found)
      if (!stamp || stamp !== this.ledger.files.get(path)?.stamp) paths.push(path);
    return paths;
  }

  /** Reads the next suspects but those `held`. Unless they are taken in, they must be suspected again. */
  async next(held: ReadonlySet<string>): Promise<{ saves: Save[]; renames: Map<string, string> }> {
    if (!(await this.store.stat(''))) {
      const message =
        'The data folder is gone or was replaced. Nothing counts as deleted; put it back and restart.';
      throw new CrewfoldError('unavailable', 'folder-gone', message);
    }
    await this.expandHints();
    const saves = await this.withKnown(await this.bySpelling(await this.readSuspects(held), held));
    const ready = saves.filter((save) => this.isReady(save));
    const missing = new Set(
      [...this.waiting].flatMap(([path, { hash }]) => (hash || held.has(path) ? [] : [path])),
    );
    const renames = findRenames(
      ready,
      [...missing, ...ready.flatMap((s) => (s.seen ? [] : [s.path]))],
      this.ledger,
    );
    // Missing files whose place a new file or folder has taken are not coming back.
    const displaced = ready.flatMap(({ path, seen, known }) =>
      typeof seen === 'object' && !known ? [...foldersAbove(path), ...this.ledger.pathsWithin(path)] : [],
    );
    const sources = [...renames.values(), ...displaced].filter(
      (path) => missing.has(path) && this.waiting.delete(path),
    );
    const moved = await this.withKnown(sources.map((path) => [path, undefined]));
    // A path is only known to be missing as of its last look, so it is looked at again.
    this.suspect(sources);
    return { saves: [...ready, ...moved], renames };
  }

  private async expandHints(): Promise<void> {
    const hints = [...this.hints];
    this.hints.clear();
    const present: string[] = [];
    for (const path of hints) {
      const entry = await this.store.stat(path).catch(() => undefined);
      if (entry?.kind === 'folder' || this.ledger.isFolder(path)) this.suspect(await this.scan(path));
      if (entry?.kind === 'file') present.push(path);
      else if (path !== '' && (entry?.kind !== 'folder' || this.ledger.files.has(path)))
        this.suspects.add(path);
    }
    // After the missing ones, so that a rename's old path is waiting when its new one is read.
    this.suspect(present);
    // A missing file may be one end of a rename whose other end is still in the backlog.
    if (this.suspects.size > FILES_PER_PASS) return;
    for (const [path, waiting] of this.waiting) if (this.hasWaited(waiting)) this.suspects.add(path);
  }

  private async readSuspects(held: ReadonlySet<string>): Promise<[string, Sighting][]> {
    const sightings: [string, Sighting][] = [];
    let bytes = 0;
    for (const path of this.suspects) {
      if (sightings.length >= FILES_PER_PASS || bytes >= BYTES_PER_PASS) break;
      if (held.has(path)) continue;
      this.suspects.delete(path);
      const seen = await this.survey.look(path);
      if (seen === 'not-yet') {
        this.waiting.delete(path);
        this.unread.add(path);
        continue;
      }
      this.unread.delete(path);
      bytes += typeof seen === 'object' ? seen.bytes.length : 0;
      sightings.push([path, seen]);
    }
    return sightings;
  }

  /**
   * A disk that folds case finds a file under any spelling. So where a path has a twin, only the spelling that
   * its folder lists counts; that is also how a rename of letter case alone is seen.
   */
  private async bySpelling(
    sightings: [string, Sighting][],
    held: ReadonlySet<string>,
  ): Promise<[string, Sighting][]> {
    const seen = new Map(sightings);
    const isSpelled = spellingTest(this.store);
    const fresh = new Spellings((path) => seen.has(path));
    for (const path of seen.keys()) fresh.add(path);
    for (const [path, sighting] of sightings) {
      const twins =
        typeof sighting === 'object' ? [...this.ledger.spellings.twinsOf(path), ...fresh.twinsOf(path)] : [];
      for (const each of twins.length > 0 ? [path, ...twins] : []) {
        if (!held.has(each) && !(await isSpelled(each).catch(() => true))) seen.set(each, undefined);
      }
    }
    return [...seen];
  }

  private async withKnown(sightings: [string, Sighting][]): Promise<Save[]> {
    const unchanged = (path: string, seen: Sighting) =>
      seen !== 'left-out' && sameVersion(seen, this.ledger.files.get(path));
    const changed = sightings.flatMap(([path, seen]) => (unchanged(path, seen) ? [] : [path]));
    const contents = await this.ledger.contents(changed);
    const known = new Map(changed.map((path, index) => [path, contents[index]]));
    return sightings.map(([path, seen]) => ({
      path,
      seen,
      known: known.has(path) || seen === 'left-out' ? known.get(path) : seen,
    }));
  }

  /** Files that go missing one after another, as under `rm -r` or a long move, are taken in together. */
  private hasWaited({ hash, since }: Waiting): boolean {
    const now = performance.now();
    return now - (hash ? since : this.lastMissing) >= HALF_SAVE_MS || now - since >= LONGEST_WAIT_MS;
  }

  private isReady(save: Save): boolean {
    const { path, seen } = save;
    if (seen !== 'left-out' && !sameVersion(seen, this.ledger.onDisk(path))) {
      const debt = this.ledger.debts.get(path);
      if (mayBeHalfSaved(debt ? { ...save, known: debt.base } : save)) {
        const waiting = { hash: seen?.hash, since: this.waiting.get(path)?.since ?? performance.now() };
        if (!seen) this.lastMissing = Math.max(this.lastMissing, waiting.since);
        if (!this.hasWaited(waiting)) {
          this.waiting.set(path, waiting);
          return false;
        }
      }
    }
    this.waiting.delete(path);
    return true;
  }
}
