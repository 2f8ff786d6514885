import { messageOf } from '../../engine/errors.ts';
import type { ActionEvent } from '../../hub/actions/action.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { originalOf } from '../../team/conversations/ids.ts';
import { rememberedLine } from '../../team/memory/remembered-line.ts';
import { badgeOf, bodyOf, speakerOf } from '../commands/conversations.ts';
import type { Door } from '../door.ts';
import { queuedLine, toolLine } from '../reply.ts';
import type { Screen } from './screen.ts';

const SHOWN_AT_FIRST = 6;
const LOOKED_AT = 30;

type Message = ResultOf<'messages'>[number];

/** One conversation on the screen: the replies that stream in, and what else is added to its transcript. */
export class Session {
  /** For the next message. */
  attachments: string[] = [];
  /** The ids of this chat's messages that wait. */
  readonly undelivered: string[] = [];
  lastTurn: string | undefined;
  /** The card that was shown last, and is still open. */
  card: string | undefined;
  private readonly asking = new Set<Promise<void>>();
  /** Turns and messages that are on the screen. */
  private readonly seen = new Set<string>();

  constructor(
    readonly door: Door,
    readonly screen: Screen,
    /** An agent without a seat has no conversation until the first message. */
    public to: string,
    /** Whose way of thinking the commands change. A group has no one agent. */
    public agent: string | undefined,
  ) {}

  /** How many answers are awaited. */
  get awaited(): number {
    return this.asking.size;
  }

  async answered(): Promise<void> {
    await Promise.all(this.asking);
  }

  /** Prints what has been added to the transcript from elsewhere. The first call prints the latest few. */
  async catchUp(isFirst = false): Promise<void> {
    const query = { conversation: this.to, limit: LOOKED_AT };
    const all = await this.door.get<ResultOf<'messages'>>('messages', query).catch(() => []);
    if (this.awaited > 0) return;
    const isNew = ({ at, id = '', turn = '', role }: Message) =>
      ![at, id].some((key) => this.seen.has(key)) &&
      !(this.seen.has(turn) && role !== 'user' && role !== 'colleague');
    const news = all.filter(isNew).slice(isFirst ? -SHOWN_AT_FIRST : 0);
    for (const { at } of all) this.seen.add(at);
    for (const message of news) this.print(message);
    if (isFirst || news.length > 0) await this.showCards();
    if (isFirst ? all.length > 0 : news.length > 0)
      await this.door.post('mark', { conversation: this.to }).catch(() => {});
  }

  /** Sends a message, or a retry, and streams the answer. A message that joins a running turn prints nothing more. */
  async ask(route: 'say' | 'retry', input: Record<string, unknown>): Promise<void> {
    const asking = this.stream(route, input).then(() => this.showCards());
    this.asking.add(asking);
    await asking.finally(() => this.asking.delete(asking));
  }

  private async showCards(): Promise<void> {
    const cards = await this.door.get<ResultOf<'listCards'>>('cards').catch(() => []);
    for (const { id, state, conversation, title, body } of cards) {
      if (state !== 'open' || conversation !== this.to || this.seen.has(id)) continue;
      this.seen.add(id);
      this.card = id;
      this.screen.line(title, ['bold', 'magenta']);
      this.screen.line(`${/^```+diff\n(.*?)^```+$/ms.exec(body)?.[1] ?? body}/yes or /no?\n`, 'magenta');
    }
  }

  private async stream(route: 'say' | 'retry', input: Record<string, unknown>): Promise<void> {
    const { screen } = this;
    let isOwn = true;
    let waiting: string | undefined;
    const delivered = () => {
      if (waiting) this.undelivered.splice(this.undelivered.indexOf(waiting), 1);
      waiting = undefined;
    };
    const remembered: string[] = [];
    const showRemembered = () => {
      for (const line of remembered.splice(0)) screen.line(line, 'green');
    };
    const emit = (event: ActionEvent) => {
      if (event.type === 'waiting') {
        waiting = event.id;
        this.undelivered.push(event.id);
        screen.aside('(undelivered for now; /withdraw takes it back)', 'dim');
      } else if (event.type === 'turn') {
        showRemembered();
        if (waiting) screen.aside('(delivered)', 'dim');
        delivered();
        isOwn = !this.seen.has(event.turn);
        [this.to, this.lastTurn] = [event.conversation, event.turn];
        this.seen.add(event.turn).add(originalOf(event.id));
        if (isOwn) screen.line(`\n${event.agent}`, ['bold', 'cyan']);
      } else if (!isOwn) return;
      else if (event.type === 'text') screen.stream(event.text);
      else if (event.type === 'tool') screen.line(toolLine(event), 'dim');
      else if (event.type === 'remembered') remembered.push(rememberedLine(event));
      else if (event.type === 'warning') screen.line(event.message, 'yellow');
    };
    try {
      const { queued, brain, conversation } = await this.door
        .post<ResultOf<'say'>>(route, input, emit)
        .finally(showRemembered);
      this.to = conversation;
      if (queued) {
        this.undelivered.push(queued);
        this.seen.add(queued);
        screen.line(queuedLine(queued), 'yellow');
      } else if (isOwn) screen.line(`(${brain})\n`, 'dim');
    } catch (error) {
      if (isOwn) screen.line(`${messageOf(error).replace(/`crewfold retry \S+`/, '/retry')}\n`, 'yellow');
    } finally {
      delivered();
    }
  }

  private print(message: Message): void {
    const { screen } = this;
    screen.line(
      `${speakerOf(message)} (${badgeOf(message)})`,
      message.role === 'agent' ? ['bold', 'cyan'] : 'bold',
    );
    screen.stream(`${bodyOf(message)}\n\n`);
  }
}
