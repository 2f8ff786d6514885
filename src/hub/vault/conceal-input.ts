import type { Secrets } from '../secrets.ts';

const isObject = (it: unknown): it is Record<string, unknown> => typeof it === 'object' && it !== null;

/** An action's input, with the secrets at any depth of these fields moved to the vault. */
export async function concealInput(secrets: Secrets, input: unknown, fields: readonly string[]) {
  if (!isObject(input)) return input;
  const result = { ...input };
  for (const key of fields) if (key in input) result[key] = await concealed(secrets, key, input[key]);
  return result;
}

async function concealed(secrets: Secrets, key: string, value: unknown): Promise<unknown> {
  if (isObject(value)) {
    const entries: [string, unknown][] = [];
    for (const [given, inner] of Object.entries(value)) {
      const name = Array.isArray(value) ? key : await secrets.conceal(given);
      entries.push([name, await concealed(secrets, name, inner)]);
    }
    return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
  }
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  // As a file would have it, since a key such as `password` may be all that announces a secret.
  const label = `${key}: `;
  const line = await secrets.conceal(label + value);
  const text = line.startsWith(label) ? line.slice(label.length) : await secrets.conceal(String(value));
  return text === String(value) ? value : text;
}
