import type { Command } from 'commander';
import { messageOf } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { tell } from '../terminal.ts';
import type { Dialect } from './dialect.ts';
import { eventLine, listLine, ownerPart, pendingLine, statusLines, withPath } from './lines.ts';
import { ownerOption } from './typed.ts';

const WHOSE = "only this agent's; `none` for those that have no owner";

/** The commands that look at tasks and close them. With nothing to list they print nothing, which scripts test for. */
export function trackingCommands(parent: Command, { open }: Dialect): void {
  parent
    .command('status')
    .description("show a task's state, owner, duration and last events")
    .argument('<id>')
    .action(async (id: string, _options, command) => {
      const door = await open(command);
      const task = await door.get<ResultOf<'taskStatus'>>('tasks/status', { id });
      if (task.problem) tell(task.problem);
      door.show(withPath(door, task), () => statusLines(door, task));
    });

  parent
    .command('log')
    .description("show a task's last events")
    .argument('<id>')
    .option('-n, --limit <count>', 'how many, or 0 for all (default: 30)')
    .action(async (id: string, { limit }, command) => {
      const door = await open(command);
      const { events, problems } = await door.get<ResultOf<'taskLog'>>('tasks/log', { id, limit });
      for (const problem of problems) tell(problem);
      door.show(events, () => events.map(eventLine).join('\n'));
    });

  const listing = (name: 'list' | 'pending', description: string) =>
    parent
      .command(name)
      .description(description)
      .addOption(ownerOption(WHOSE))
      .action(async (options, command) => {
        const door = await open(command);
        const { tasks, problems } = await door.get<ResultOf<'taskList'>>(`tasks/${name}`, options);
        for (const problem of problems) tell(problem);
        door.show(door.json ? tasks.map((task) => withPath(door, task)) : tasks, () =>
          tasks.map((task) => (name === 'list' ? listLine(task) : pendingLine(door, task))).join('\n'),
        );
      });
  listing('list', 'list the tasks under way and the latest others, newest first').option(
    '--all',
    'every task',
  );
  listing('pending', 'list the tasks that have ended and are not acknowledged, oldest first');

  parent
    .command('cancel')
    .description('end a task and all of its processes')
    .argument('<id>')
    .action(async (id: string, _options, command) => {
      const door = await open(command);
      const task = await door.post<ResultOf<'taskCancel'>>('tasks/cancel', { id });
      door.show(withPath(door, task), () => `CANCELLED ${task.id} state=${task.state}`);
    });

  parent
    .command('ack')
    .description('mark results as reported, so that they are no longer pending')
    .argument('<id...>')
    .addOption(ownerOption(WHOSE))
    .action(async (ids: string[], { owner }, command) => {
      const door = await open(command);
      for (const id of ids) {
        try {
          const task = await door.post<ResultOf<'taskAck'>>('tasks/ack', { id, owner });
          door.show(withPath(door, task), () => `ACK ${task.id}  ${ownerPart(task)}`);
        } catch (error) {
          if (ids.length === 1) throw error;
          tell(messageOf(error));
          process.exitCode = 1;
        }
      }
    });
}
