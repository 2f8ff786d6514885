import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { CrewfoldError, type ErrorKind } from '../engine/errors.ts';
import type { Action, Caller } from '../hub/actions/action.ts';
import { actions } from '../hub/actions/actions.ts';
import { failureOf } from '../hub/api-client.ts';
import type { Owner } from '../hub/owner.ts';
import { openApi } from './openapi.ts';
import { streamAction, streamChanges } from './streams.ts';

const STATUS_OF_KIND: Record<ErrorKind, ContentfulStatusCode> = {
  usage: 400,
  'not-found': 404,
  conflict: 409,
  failed: 422,
  unavailable: 503,
};
const STATUS_OF_CODE: Record<string, ContentfulStatusCode> = {
  unauthorized: 401,
  forbidden: 403,
  'body-too-large': 413,
  'rate-limited': 429,
  internal: 500,
};

type Scope = { Variables: { caller: Caller } };

const limitTo = (mebibytes: number) =>
  bodyLimit({
    maxSize: mebibytes * 1024 * 1024,
    onError() {
      throw new CrewfoldError('usage', 'body-too-large', `A request can have at most ${mebibytes} MiB.`);
    },
  });

export function createApi(owner: Owner, callerOf: (authorization: string | undefined) => Caller | undefined) {
  const app = new Hono<Scope>();
  app.onError((thrown, context) => {
    const error = failureOf(thrown);
    if (error.code === 'rate-limited') context.header('Retry-After', '60');
    return context.json({ error }, STATUS_OF_CODE[error.code] ?? STATUS_OF_KIND[error.kind]);
  });
  // Before the check below: a webhook has a token of its own, which no other route accepts.
  app.post('/api/hooks/:id', limitTo(1), async (context) => {
    const { req } = context;
    const { receive } = await import('../hub/watches/hooks.ts');
    const body = new Uint8Array(await req.arrayBuffer());
    const delivery = { id: req.param('id'), header: (name: string) => req.header(name), body };
    const receipt = await receive(await owner.hub(), delivery);
    return context.json(receipt, receipt.status === 'accepted' ? 202 : 200);
  });
  app.use((context, next) => {
    const caller = callerOf(context.req.header('authorization'));
    if (!caller) {
      const message = 'Send `Authorization: Bearer <token>`, with the token that `crewfold token` prints.';
      throw new CrewfoldError('failed', 'unauthorized', message);
    }
    context.set('caller', caller);
    return next();
  });
  app.post('*', limitTo(2));

  for (const action of actions) {
    // An id may hold slashes.
    app.on(action.method, `/api/${action.route.replace(/\{(\w+)\}/, ':$1{.+}')}`, (context) =>
      answer(owner, action, context),
    );
  }
  app.get('/api/openapi.json', (context) => context.json(openApi(actions)));
  app.get('/api/changes', (context) => {
    if (context.var.caller.kind !== 'owner')
      throw new CrewfoldError('failed', 'forbidden', 'This token may not do that.');
    return streamChanges(context, owner);
  });
  app.notFound(({ req }) => {
    throw new CrewfoldError(
      'not-found',
      'no-route',
      `There is no ${req.method} ${req.path}. See /api/openapi.json.`,
    );
  });
  return app;
}

async function answer(owner: Owner, action: Action, context: Context<Scope>): Promise<Response> {
  const { req } = context;
  const input = action.method === 'GET' ? { ...req.query(), ...req.param() } : jsonOf(await req.text());
  // Asking for the signal builds a whole `Request`, which a quick read can do without.
  const signal = action.method === 'GET' ? new AbortController().signal : req.raw.signal;
  const call = { caller: context.var.caller, signal };
  if (req.header('accept')?.includes('application/x-ndjson')) {
    return streamAction(context, (emit) => owner.perform(action, input, { ...call, emit }));
  }
  return context.json((await owner.perform(action, input, call)) as object);
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body || '{}');
  } catch {
    throw new CrewfoldError('usage', 'bad-input', 'The body is not JSON.');
  }
}
