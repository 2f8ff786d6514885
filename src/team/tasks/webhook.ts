import { z } from 'zod';
import type { Environment } from '../../brains/settings.ts';
import { codeOf } from '../../engine/errors.ts';

const TIMEOUT_MS = 5000;

export const Notify = z
  .strictObject({ url: z.string().optional(), secret: z.string().optional(), off: z.boolean().optional() })
  .describe("The caller's PI_NOTIFY_URL, PI_NOTIFY_SECRET and PI_NOTIFY_OFF. By default the hub's.");
export type Notify = z.infer<typeof Notify>;

export interface Notice {
  id: string;
  owner: string | null;
  state: string;
  exit_code: number;
}

/** A URL and its secret come from one side, so that the hub's secret never goes where a caller says. */
export function webhookFor(
  env: Environment,
  asked: Notify = {},
): { url: string; secret: string } | undefined {
  const hubs = { url: env.PI_NOTIFY_URL, secret: env.PI_NOTIFY_SECRET, off: Boolean(env.PI_NOTIFY_OFF) };
  const { url, secret, off } = asked.off || asked.url || asked.secret ? asked : hubs;
  return url?.trim() && secret?.trim() && !off ? { url: url.trim(), secret: secret.trim() } : undefined;
}

/** Returns the outcome for the log. It quotes no error, since those can hold the URL or the secret. */
export async function notify(
  { url, secret }: { url: string; secret: string },
  notice: Notice,
): Promise<string> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return 'error: PI_NOTIFY_URL is no http or https URL';
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${secret}` },
      body: JSON.stringify({ source: 'pi-task', ...notice }),
      redirect: 'manual',
      signal,
    });
    await response.body?.cancel();
    return `http ${response.status}`;
  } catch (error) {
    if (signal.aborted) return `error: no answer in ${TIMEOUT_MS / 1000} s`;
    return `error: ${codeOf(Object(error).cause) ?? 'it was not sent; check PI_NOTIFY_URL and PI_NOTIFY_SECRET'}`;
  }
}
