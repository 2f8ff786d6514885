import { readDocument } from '../../engine/documents/document.ts';
import { facts } from '../../team/memory/fact.ts';
import { Screen } from '../../team/memory/privacy/screen.ts';
import { factIn } from '../../team/memory/write.ts';
import type { Hub } from '../hub.ts';
import { CLIENT } from './client.ts';

/** Which paths of the history a client is not shown. Make one for each use. Safe inside the queue. */
export class PastScreen {
  private readonly today: Screen;
  private readonly known = new Map<string, Promise<boolean>>();
  private formerNames: Promise<Set<string>> | undefined;

  constructor(private readonly hub: Hub) {
    this.today = new Screen(hub.team, CLIENT);
  }

  /** A fact that is or ever was private has no history at all, since its versions share their words. */
  hides(path: string): Promise<boolean> {
    const hidden = this.known.get(path) ?? this.decide(path);
    this.known.set(path, hidden);
    return hidden;
  }

  async hidesAny(paths: readonly string[]): Promise<boolean> {
    for (const path of paths) if (await this.hides(path)) return true;
    return false;
  }

  private async decide(path: string): Promise<boolean> {
    const { team, history } = this.hub;
    if (!facts.matches(path)) return this.today.hides(path);
    if (team.queue.files.has(path)) {
      if (this.today.hides(path)) return true;
    } else {
      this.formerNames ??= this.findFormerNames();
      if (team.queue.leavesOut(path) || (await this.formerNames).has(path)) return true;
    }
    for await (const bytes of history.earlierVersions(path))
      if (factIn(path, bytes)?.private !== undefined || mayBePrivate(Buffer.from(bytes).toString()))
        return true;
    return false;
  }

  /** Errs on the wide side: all that was committed together with a private fact, under any name that it had. */
  private async findFormerNames(): Promise<Set<string>> {
    const { team, history } = this.hub;
    const commits = new Map<string, string[]>();
    for (const { path } of team.views.collection('facts').list({ where: (it) => it.private !== undefined }))
      for (const { commit, paths } of await history.log({ path })) commits.set(commit, paths);
    return new Set([...commits.values()].flat());
  }
}

function mayBePrivate(text: string): boolean {
  if (!/private/i.test(text)) return false;
  const { fields, problems } = readDocument(text, 'markdown');
  return problems.length > 0 || Object.keys(fields).some((key) => /private/i.test(key));
}
