import { z } from 'zod';
import { contentOf } from '../../engine/files/content.ts';
import { isWithin } from '../../engine/files/paths.ts';
import { defineCollection, type Finding, type ItemOf } from '../../engine/views/collection.ts';
import { isRecord } from '../layout.ts';
import { isExclusion, isOutside, tidyGlobs } from './globs.ts';
import { secondsIn } from './interval.ts';

const Interval = z
  .string()
  .trim()
  .refine((text) => secondsIn(text) > 0, 'use a number and a unit, such as 30s, 5m, 2h or 1d');

const Address = z
  .string()
  .trim()
  .max(2000)
  .refine((url) => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url), 'use a whole http or https address');

export const Condition = z.object({
  files: z
    .array(z.string().min(1).max(500))
    .max(50)
    .transform(tidyGlobs)
    .optional()
    .describe('Wakes when these files change: globs in the data folder, or else from `/` or `~`.'),
  url: Address.optional().describe("Wakes when this page's text changes."),
  command: z
    .string()
    .trim()
    .min(1)
    .max(4000)
    .optional()
    .describe("Wakes when this shell command starts to succeed. It needs the user's yes on the host."),
  webhook: z.boolean().optional().describe('Wakes on each `POST /api/hooks/<id>`.'),
  every: Interval.optional().describe('How often it is checked, such as `30s`, `5m` or `1d`.'),
  once: z.boolean().optional().describe('It fires one time only.'),
  folder: z
    .string()
    .trim()
    .refine((path) => isOutside(path.replaceAll('\\', '/')), 'use a path that starts with / or ~')
    .optional()
    .describe('Where the command runs. By default an empty folder.'),
  network: z.boolean().optional().describe('The command may reach the network.'),
  sandbox: z.boolean().optional().describe("With `false`, the command has all the user's rights and logins."),
});

export const Watch = z
  .object({
    agent: z.string().trim().describe('The id of the agent that it wakes.'),
    ...Condition.shape,
    channel: z.string().trim().optional().describe('The channel that the agent posts its result in.'),
    enabled: z.boolean().default(true).describe('Whether it fires.'),
    since: z.string().optional().describe('When it was set. A new value makes it start afresh.'),
  })
  .describe('Starts turns by a condition. The body is the prompt.');

type Fields = z.output<typeof Condition>;

/** `folder` is `files` outside the data folder. */
export type Kind = 'files' | 'folder' | 'url' | 'command' | 'webhook';

const TIMING: Record<Kind, { usual: string; least: string }> = {
  files: { usual: '0s', least: '1s' },
  folder: { usual: '15s', least: '1s' },
  url: { usual: '15m', least: '10s' },
  command: { usual: '1m', least: '1s' },
  webhook: { usual: '0s', least: '0s' },
};

export function kindOf({ files = [], url, command }: Fields): Kind {
  if (files.length > 0) return files.some(isOutside) ? 'folder' : 'files';
  return url ? 'url' : command ? 'command' : 'webhook';
}

export const everyOf = (watch: Fields): string => watch.every ?? TIMING[kindOf(watch)].usual;

export function waitsFor(watch: Watch): string {
  const { id, files = [], url, command, once } = watch;
  const every = `, checked every ${everyOf(watch)}`;
  const words = {
    files: `a change in ${files.join(', ')}`,
    folder: `a change in ${files.join(', ')}${every}`,
    url: `a change of ${url}${every}`,
    command: `success of \`${command}\`${every}`,
    webhook: `POST /api/hooks/${encodeURIComponent(id)}`,
  };
  return words[kindOf(watch)] + (once ? ', once' : '');
}

/** Changes when the watch starts to wait for something else. */
export const conditionOf = ({ files, url, command, folder, since }: Watch): string =>
  contentOf(JSON.stringify([files?.join(), url, command, folder, since])).hash.slice(0, 8);

/** What any waking writes. No watch sees it, whatever its globs; but one agent may follow another's channel. */
export const isUnwatched = (path: string): boolean =>
  isWithin('inbox', path) || (isRecord(path) && !isWithin('channels', path));

export function faultsOf(watch: Fields): Finding[] {
  const found: Finding[] = [];
  const add = (field: string, code: string, message: string, severity: Finding['severity'] = 'error') =>
    found.push({ field, severity, code, message });
  const { files = [], every } = watch;
  const given = { ...watch, files: files.length };
  const [first, second] = (['files', 'url', 'command', 'webhook'] as const).filter((key) => given[key]);
  const kind = kindOf(watch);
  const wanted = files.filter((glob) => !isExclusion(glob));

  if (!first) add('files', 'field-missing', 'the watch has no condition; add files, url, command or webhook');
  if (second) add(second, 'field-conflict', `both ${first} and ${second} are set; make a watch for each`);
  if (every && secondsIn(every) < secondsIn(TIMING[kind].least))
    add('every', 'field-out-of-range', `every is ${every}; use at least ${TIMING[kind].least}`);
  if (first === 'files' && wanted.length === 0)
    add('files', 'field-invalid', 'files only says what to leave out; add what to watch, such as **');
  if (files.some((glob) => glob.split('/').includes('..')))
    add('files', 'field-invalid', 'files has ".."; start from the data folder, or from / or ~');
  if (kind === 'folder' && !files.every(isOutside))
    add('files', 'field-conflict', 'files are both in and outside the data folder; make a watch for each');
  for (const glob of wanted.filter(isUnwatched))
    add('files', 'field-unused', `${glob} is the hub's own record, which wakes nobody`, 'warning');
  const forCommand = { folder: watch.folder, network: watch.network, sandbox: watch.sandbox === false };
  for (const [field, isSet] of Object.entries(forCommand))
    if (first && kind !== 'command' && isSet)
      add(field, 'field-conflict', `${field} is only for a command; remove it`);
  if (first === 'webhook' && every) add('every', 'field-unused', 'every has no effect here', 'warning');
  return found;
}

const NO_PROMPT: Finding = {
  severity: 'warning',
  code: 'body-empty',
  message: 'the watch has no prompt; write what the agent should do below the fields',
};

export const watches = defineCollection({
  glob: 'watches/*.md',
  schema: Watch,
  search: { id: 2, agent: 1, body: 1 },
  check: (watch) => [...faultsOf(watch), ...(watch.body === '' ? [NO_PROMPT] : [])],
});

export type Watch = ItemOf<typeof watches>;
