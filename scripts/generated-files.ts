import type { Collection } from '../src/engine/views/collection.ts';
import { type JsonSchema, jsonSchemaOf } from '../src/engine/views/json-schema.ts';
import { collections } from '../src/team/collections.ts';
import { settings } from '../src/team/settings/settings.ts';

export const REFERENCE_PAGE = 'docs/files.md';

/** Everything that follows from the declarations, by path. The page keeps what is outside its markers. */
export function generatedFiles(page: string): Map<string, string> {
  const files = new Map<string, string>();
  let filled = page;
  for (const [name, collection] of Object.entries({ ...collections, settings })) {
    files.set(`schema/${name}.json`, `${JSON.stringify(jsonSchemaOf(collection), null, 2)}\n`);
    const section = new RegExp(`(?<=<!-- fields of ${name} -->\n)[^]*?(?=<!-- end -->)`);
    if (!section.test(filled))
      throw new Error(`${REFERENCE_PAGE} has no "<!-- fields of ${name} -->" section`);
    filled = filled.replace(section, () => reference(collection));
  }
  return files.set(REFERENCE_PAGE, filled);
}

function reference(collection: Collection): string {
  const schema = jsonSchemaOf(collection);
  const head = ['| Field | Value | Meaning | A bad value |', '|---|---|---|---|'];
  return [`\`${collection.glob}\`: ${schema.description}`, '', ...head, ...rows(schema, collection), ''].join(
    '\n',
  );
}

function rows(group: JsonSchema, collection: Collection, parent?: string): string[] {
  return Object.entries(group.properties ?? {}).flatMap(([key, property]) => {
    const field = property as JsonSchema;
    const name = parent ? `${parent}.${key}` : key;
    const value = [
      kindOf(field),
      ...(group.required?.includes(key) ? ['required'] : []),
      ...(field.default === undefined ? [] : [`by default \`${field.default}\``]),
    ].join('; ');
    const cost = collection.lenient.includes(name.split('.')[0] ?? '') ? 'warning' : 'error';
    const inner = (field.anyOf ?? [field]).flatMap((option) => rows(option, collection, name));
    return [`| \`${name}\` | ${value} | ${field.description} | ${cost} |`, ...inner];
  });
}

const NAMES: Record<string, string> = {
  string: 'text',
  array: 'list',
  object: 'fields',
  integer: 'whole number',
  boolean: 'yes or no',
};

function kindOf(field: JsonSchema): string {
  if (field.enum) return field.enum.map((choice) => `\`${choice}\``).join(', ');
  if (field.anyOf) return field.anyOf.map(kindOf).join(' or ');
  const type = String([field.type].flat()[0]);
  return NAMES[type] ?? type;
}
