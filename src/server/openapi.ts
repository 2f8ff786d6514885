import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { Action } from '../hub/actions/action.ts';

const Failure = z.object({
  error: z.object({
    kind: z.string(),
    code: z.string(),
    message: z.string(),
    details: z.unknown().optional(),
  }),
});

function schemaOf(type: z.ZodType) {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' });
  return schema;
}

const json = (type: z.ZodType) => ({ 'application/json': { schema: schemaOf(type) } });
const failure = { $ref: '#/components/responses/failure' };

function operationOf({ method, route, summary, input, output }: Action) {
  const { properties = {}, required = [] } = schemaOf(input);
  const parameters = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: route.includes(`{${name}}`) ? 'path' : 'query',
    required: required.includes(name),
    schema,
  }));
  return {
    operationId: route.replace(/\W+/g, '_').replace(/_$/, ''),
    summary,
    ...(method === 'GET' ? { parameters } : { requestBody: { required: true, content: json(input) } }),
    responses: { 200: { description: 'The result.', content: json(output) }, default: failure },
  };
}

/** The API's description, made from the actions themselves. */
export function openApi(actions: readonly Action[]): object {
  const changes = {
    operationId: 'changes',
    summary:
      'Stream a `change` event, `{type, collection, id, path}`, for each item added, changed or removed.',
    responses: {
      200: { description: 'Server-sent events.', content: { 'text/event-stream': {} } },
      default: failure,
    },
  };
  const hook = {
    operationId: 'hooks_id',
    summary:
      "Wake a watch's agent. It takes the watch's own token, or an `X-Hub-Signature-256` made with that.",
    parameters: [
      { name: 'id', in: 'path', required: true, schema: { type: 'string' } },
      { name: 'Idempotency-Key', in: 'header', schema: { type: 'string' } },
    ],
    requestBody: { content: { '*/*': {} } },
    responses: {
      200: { description: 'A delivery that was taken before, or a ping.' },
      202: { description: 'The waking is on disk.' },
      default: failure,
    },
  };
  const paths = actions.map((action) => [
    `/api/${action.route}`,
    { [action.method.toLowerCase()]: operationOf(action) },
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'Crewfold', version: manifest.version },
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(paths),
      '/api/changes': { get: changes },
      '/api/hooks/{id}': { post: hook },
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { failure: { description: 'What went wrong, and a way out.', content: json(Failure) } },
    },
  };
}
