import { z } from 'zod';
import type { Collection } from './collection.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The fields as they are written in a file, for editors and other tools. Unknown keys are allowed. */
export function jsonSchemaOf(collection: Collection): JsonSchema {
  return z.toJSONSchema(collection.schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ jsonSchema }) => {
      // Most published agents write `tools: Read, Grep`, which an editor should not underline.
      const { type, items } = jsonSchema;
      if (type === 'array' && (items as JsonSchema | undefined)?.type === 'string') {
        Object.assign(jsonSchema, { type: ['array', 'string', 'null'] });
      }
    },
  });
}
