// With no hub running, this process has the folder open for a command that waits for a task. Other commands hand
// it their tasks meanwhile, and it ends with the last of them.
import { once } from 'node:events';
import type { ActionEvent } from '../hub/actions/action.ts';
import { failureOf } from '../hub/api-client.ts';
import type { Owner } from '../hub/owner.ts';
import type { Order, Report } from './apart.ts';
import { performHere } from './own.ts';
import { tell } from './terminal.ts';

const LOOK_FOR_OTHERS_MS = 50;

let answered: { with: unknown } | undefined;

const send = (report: Report) => void process.send?.(report, () => {});

function follow(answer: Promise<unknown>, owner: Owner): void {
  // A command that is killed takes its work with it, as if it had opened the folder itself, but nobody else's.
  const abandon = () => !answered && owner.callsUnderWay <= 1 && owner.stop();
  if (process.connected) process.on('disconnect', abandon);
  else abandon();
  const pass = (outcome: unknown, report: Report) => {
    answered = { with: outcome };
    send(report);
    setInterval(() => owner.callsUnderWay > 0 && send({ type: 'staying' }), LOOK_FOR_OTHERS_MS).unref();
  };
  answer.then(
    (result) => pass(result, { type: 'result', result }),
    (error) => pass(error, { type: 'error', error: failureOf(error) }),
  );
}

process.stderr.on('error', () => {});
const [{ location, request }] = (await once(process, 'message')) as [Order];
try {
  const emit = (event: ActionEvent) => send({ type: 'event', event });
  if (!(await performHere(location, { ...request, emit }, follow))) send({ type: 'locked' });
} catch (error) {
  if (!answered) send({ type: 'error', error: failureOf(error) });
  else if (error !== answered.with) tell(failureOf(error).message);
}
process.channel?.unref();
