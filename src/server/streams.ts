import type { Context } from 'hono';
import { stream, streamSSE } from 'hono/streaming';
import type { ActionEvent } from '../hub/actions/action.ts';
import { failureOf } from '../hub/api-client.ts';
import type { Owner } from '../hub/owner.ts';

const KEEP_ALIVE_MS = 15_000;
/** A listener that falls further behind is dropped, and lists again when it is back. */
const MAX_UNREAD_EVENTS = 100_000;

/** One JSON object a line: the action's events, then its `result` or its `error`. */
export function streamAction(
  context: Context,
  run: (emit: (event: ActionEvent) => void) => Promise<unknown>,
) {
  context.header('content-type', 'application/x-ndjson');
  return stream(context, async (lines) => {
    const write = (event: object) => lines.writeln(JSON.stringify(event));
    await run(write).then(
      (result) => write({ type: 'result', result }),
      (error) => write({ type: 'error', error: failureOf(error) }),
    );
  });
}

export function streamChanges(context: Context, owner: Owner) {
  return streamSSE(context, async (events) => {
    const { team, closed } = await owner.hub();
    const ended = new Promise<void>((resolve) => {
      events.onAbort(resolve);
      closed.addEventListener('abort', () => resolve(), { signal: context.req.raw.signal });
    });
    let unread = 0;
    const unsubscribe = team.views.subscribe(async (changes) => {
      unread += changes.length;
      if (unread > MAX_UNREAD_EVENTS) return events.abort();
      await events.write(
        changes.map((change) => `event: change\ndata: ${JSON.stringify(change)}\n\n`).join(''),
      );
      unread -= changes.length;
    });
    const keepAlive = setInterval(() => void events.write(':\n\n'), KEEP_ALIVE_MS);
    await events.writeSSE({ event: 'ready', data: '{}' });
    await ended;
    clearInterval(keepAlive);
    unsubscribe();
  });
}
