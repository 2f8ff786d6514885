import { inbox } from '../../inbox/note.ts';
import { isSameName } from '../../settings/lists.ts';
import type { Team } from '../../team.ts';
import { brokenFacts } from '../broken.ts';
import { facts } from '../fact.ts';
import { isExport, readPrivate } from '../private-field.ts';
import { keepersIn } from './keepers.ts';
import { maySee, type Reader } from './reader.ts';

/** On the reply of a turn that wrote a private fact. It outlasts the fact. */
const PRIVATE_TURN = /^## .*<!-- crewfold \{.*"private":true/m;

/**
 * Which files one reader is not shown. An agent's private facts are in its prompts, and so may be in all that it says
 * and writes: while it has one, its conversations, notes, tasks and inbox notes are closed to the others too.
 * Make one for each use, since it remembers what it has looked up.
 */
export class Screen {
  private keepers: Set<string> | undefined;
  private broken: Set<string> | undefined;

  constructor(
    private readonly team: Team,
    private readonly reader: Reader,
  ) {}

  /** Give the text too, where it is about to be shown. */
  hides(path: string, text = ''): boolean {
    if (this.reader === 'user') return false;
    if (facts.matches(path)) return this.hidesFact(path);
    if (isExport(text)) return true;
    const [kind = '', name = '', below] = path.split('/');
    const { views } = this.team;
    switch (kind.toLowerCase()) {
      case 'conversations': {
        const members = this.membersOf(name);
        return this.areClosed(members) || (!this.isAmong(members) && PRIVATE_TURN.test(text));
      }
      case 'bots':
        return below !== undefined && this.areClosed([name]);
      case 'tasks': {
        const { owner, agent } = views.collection('tasks').get(name) ?? {};
        return this.areClosed([owner, agent]);
      }
      case 'outbox': {
        const { from, to = '' } = views.collection('outbox').get(name.replace(/\.md$/i, '')) ?? {};
        return this.areClosed([from, ...this.membersOf(to)]);
      }
      case 'inbox': {
        const note = views.collection('inbox').get(below === undefined ? inbox.idOf(path) : name);
        // It holds words of that file. Those of a fact may be from a version that was private, or is by now.
        const about = note?.file ?? note?.source ?? '';
        if (!note || /^memory\b/i.test(about)) return true;
        return (!/^inbox\//i.test(about) && this.hides(about)) || this.areClosed([note.author]);
      }
      case 'memory':
        return readPrivate({ text }).owner !== undefined;
      default:
        return false;
    }
  }

  /** One that is gone or cannot be read may have been private. */
  private hidesFact(path: string): boolean {
    this.broken ??= brokenFacts(this.team);
    const fact = this.team.views.collection('facts').get(facts.idOf(path));
    return !fact || this.broken.has(path) || !maySee(this.reader, fact);
  }

  private membersOf(conversation: string): readonly string[] {
    return this.team.views.collection('conversations').get(conversation)?.members ?? [conversation];
  }

  private isAmong(agents: readonly (string | undefined)[]): boolean {
    const { reader } = this;
    return reader === 'user' || agents.some((id) => id !== undefined && isSameName(id, reader.agent));
  }

  private areClosed(parties: readonly (string | undefined)[]): boolean {
    if (this.isAmong(parties)) return false;
    this.keepers ??= keepersIn(this.team);
    return parties.some((id) => id !== undefined && this.keepers?.has(id.toLowerCase()));
  }
}
