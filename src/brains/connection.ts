import { BrainFailure } from './failure.ts';
import {
  type ApiKind,
  type BrainSettings,
  DEFAULT_TIMEOUT_SECONDS,
  type Environment,
  isApiKind,
  urlProblem,
} from './settings.ts';
import { VENDORS } from './vendors.ts';

/** A brain's settings with every default and variable filled in. */
export interface Connection {
  kind: ApiKind;
  endpoint: URL;
  model: string;
  key: string | undefined;
  keyEnv: string | undefined;
  timeout: number;
}

/** A key by its name. */
export type Vault = (name: string) => string | undefined;

const ROUTES: Record<ApiKind, string> = {
  anthropic: '/messages',
  openai: '/responses',
  'openai-compatible': '/chat/completions',
};

/** Takes an origin, a base with or without its version, or a full route, which is trusted as typed. */
export function endpointOf(kind: ApiKind, typed: string): URL {
  const url = new URL(typed);
  const path = url.pathname.replace(/\/+$/, '');
  const route = Object.values(ROUTES).find((known) => path.endsWith(known));
  // OpenAI-style bases may have the version in the middle, as in /v1beta/openai.
  const versioned = kind === 'anthropic' ? /\/v\d+$/ : /\/v\d\w*(\/|$)/;
  const base = route ? path.slice(0, -route.length) : versioned.test(path) ? path : `${path}/v1`;
  url.pathname = base + ROUTES[kind];
  url.hash = '';
  return url;
}

/**
 * A vendor's usual key and usual URL variable go together and only together: a brain with its own URL
 * never gets the usual key unasked, and a brain with its own key never follows the URL variable.
 */
export function connectionOf(
  settings: BrainSettings,
  env: Environment,
  secret?: Vault,
): Connection | BrainFailure {
  const { kind } = settings;
  if (!isApiKind(kind)) return new BrainFailure('brain-bad-settings', 'is a CLI, and has no API.');
  const vendor = kind === 'openai-compatible' ? undefined : VENDORS.find((each) => each.kind === kind);
  const keyEnv = settings.keyEnv ?? (settings.url === undefined ? vendor?.keyEnv : undefined);
  const urlEnv = VENDORS.find((each) => each.kind === kind && each.keyEnv === keyEnv)?.urlEnv;
  const urlFromEnv = (urlEnv && env[urlEnv]?.trim()) || undefined;
  const url = settings.url ?? urlFromEnv ?? vendor?.url;
  const model = settings.model ?? vendor?.model;
  if (url === undefined || model === undefined) {
    return new BrainFailure('brain-bad-settings', 'has no URL or no model. Add it again with both.');
  }

  const problem = urlProblem(url);
  if (problem) {
    const place = url === urlFromEnv ? `the URL in ${urlEnv}` : 'its URL';
    return new BrainFailure('brain-bad-settings', `cannot use ${place}: ${problem}.`);
  }

  const key = (keyEnv && (env[keyEnv]?.trim() || secret?.(keyEnv)?.trim())) || undefined;
  if (keyEnv && !key) {
    return new BrainFailure(
      'brain-no-key',
      `has no key: ${keyEnv} is not set. Set it and restart the hub if one is running, or put a secret of that name in the vault.`,
    );
  }
  if (key && /[^!-~]/.test(key)) {
    return new BrainFailure(
      'brain-no-key',
      `has no usable key: ${keyEnv} holds spaces or unusual characters. Set it to the key alone.`,
    );
  }
  const timeout = settings.timeout ?? DEFAULT_TIMEOUT_SECONDS;
  return { kind, endpoint: endpointOf(kind, url), model, key, keyEnv, timeout };
}
