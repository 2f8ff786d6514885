import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';
import { undoHint } from './bots.ts';
import { withLooks } from './profile-options.ts';

const ID = 'from `crewfold card list`; the start of its last part is enough';

function outcomeOf({
  state,
  title,
  operation,
  subject,
  author,
  conversation,
  commit,
}: ResultOf<'answerCard'>): string {
  if (state === 'answered') return 'Your answer is in the card, and the host will act on it.';
  if (state !== 'done') return `Declined: ${title}.`;
  if (operation === 'proposals/accept')
    return `${author} has your yes, and answers in \`crewfold messages ${conversation}\`.`;
  const next = operation === 'bots/add' && subject ? ` Talk to it with \`crewfold chat ${subject}\`.` : '';
  return `Done: ${title}.${next}${undoHint(commit, operation, subject)}`;
}

export function cardCommands(program: Command): void {
  const card = program.command('card').description('see and answer the changes that agents ask for');

  card
    .command('list', { isDefault: true })
    .description('list the cards that wait')
    .option('--all', 'those that have an outcome too')
    .action(async (options, command) => {
      const door = new Door(command);
      door.show(
        await door.get<ResultOf<'listCards'>>('cards', options),
        (cards) =>
          table(cards.map(({ id, state, author = '', title = '' }) => [id, state, author, title])) ||
          'No card waits.',
      );
    });

  card
    .command('show')
    .description('show exactly what a card would change')
    .argument('<id>', ID)
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'showCard'>>('cards/show', { id }), ({ title, state, why, body }) =>
        [`${title} (${state})`, why, body].filter(Boolean).join('\n\n'),
      );
    });

  const yes = withLooks(
    card
      .command('yes')
      .description('agree, with changes if you like')
      .option('--name <name>', 'what it is called'),
  );
  yes.option('--handle <id>', "a new bot's id");
  for (const verb of [yes, card.command('no').description('decline')]) {
    verb.argument('<id>', ID).action(async (id: string, options, command) => {
      const door = new Door(command);
      const changes = Object.keys(options).length > 0 ? options : undefined;
      door.show(
        await door.post<ResultOf<'answerCard'>>(
          'cards/answer',
          { id, answer: verb === yes, changes },
          () => {},
        ),
        outcomeOf,
      );
    });
  }
}
