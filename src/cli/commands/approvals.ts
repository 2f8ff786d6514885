import { type Command, Option } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';

type Approval = ResultOf<'answerApproval'>;

/** Nothing is cut, and what would be invisible is spelt out: the user agrees to exactly this. */
function described({ id, state, kind, what, terms, by, why }: Approval): string {
  const spelt = (text: string) =>
    text
      .replace(/[^\P{C}\n\t]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)
      .replace(/^/gm, '    ');
  const reason = why && `Its reason: ${why.replace(/\s+/g, ' ')}`;
  const lines = [what, terms, reason].flatMap((line) => (line ? spelt(line) : []));
  return [`${id}  ${state}  ${kind}, for ${by}`, ...lines].join('\n');
}

export function approvalCommands(program: Command): void {
  program
    .command('approve')
    .description('list or allow the commands, folders and addresses that need a yes on this device')
    .argument('[id]', 'without it, lists what waits')
    .option('--no', 'refuse it instead')
    .addOption(
      new Option('--forget', 'take the answer back, so that the next use asks again').conflicts('no'),
    )
    .option('--all', 'list the answers that stand too')
    .option('--address <url>', 'let agents fetch pages from this private origin')
    .action(async (id: string | undefined, { no, forget, all, address }, command: Command) => {
      const door = new Door(command);
      if (address)
        return door.show(await door.post<Approval>('approvals/address', { url: address }), described);
      if (id && forget)
        return door.show(await door.post<Approval>('approvals/forget', { id }), (it) => `Forgot ${it.id}.`);
      if (id) return door.show(await door.post<Approval>('approvals/answer', { id, answer: !no }), described);
      if (no || forget) command.error('error: say which request');
      const listed = (await door.get<Approval[]>('approvals')).filter(
        ({ state }) => all || state === 'waiting',
      );
      door.show(
        listed,
        () => listed.map(described).join('\n\n') || 'Nothing waits for a yes on this device.',
      );
    });
}
