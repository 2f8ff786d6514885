import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { namesIn } from '../../team/secrets/placeholder.ts';
import { keyStem } from '../../team/watches/fire.ts';
import { difference, type News } from '../../team/watches/news.ts';
import type { Watch } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { answerTo, needsOf, requireYes, withHome, withSecrets } from './needs.ts';

/** What the last look that worked left. */
export interface Earlier<Seen> {
  seen: Seen | undefined;
  /** When that look began. */
  at: number;
  /** This device has never looked for a watch of this name in this term. */
  isStranger: boolean;
}

/** `seen` is the very value that it was given, if nothing differs. */
export interface Sight<Seen> {
  seen: Seen;
  news?: News | undefined;
  /** For a user who asks why nothing fires. */
  remark?: string;
  /** Something is still changing, and worth another look soon. */
  isUnsettled?: boolean;
}

/** Calls no model, and writes nothing in the folder. Throws if it cannot tell. */
export type Look<Seen> = (
  hub: Hub,
  watch: Watch,
  earlier: Earlier<Seen>,
  signal: AbortSignal,
) => Promise<Sight<Seen>>;

const COMMAND_SECONDS = 60;
/** What a shell exits with when it cannot start the program. */
const NOT_RUN = [126, 127];

export const lookAtPage: Look<string> = async ({ site, secrets }, watch, { seen }, signal) => {
  const { url = '' } = watch;
  const { allowedBy, fetchPage } = await import('../../workbench/web/fetch-page.ts');
  if (namesIn(url).length > 0) requireYes(site, watch);
  const address = withSecrets(site, url);
  const own = new URL(address).origin;
  const hasYes = needsOf(site, watch).every((need) => answerTo(site, need)?.state === 'granted');
  const allows = (origin: string) => (hasYes && origin === own) || allowedBy(site.approvals)(origin);
  const page = await fetchPage(address, { signal, allows }).catch((error) => {
    if (codeOf(error) === 'private-address' && error.details?.origin === own) requireYes(site, watch);
    throw error;
  });
  const lines = page.text.split(/\r\n?|\n/).map((line) => line.replace(/\s+/g, ' ').trim());
  const text = lines.filter(Boolean).join('\n');
  if (text === '')
    throw new CrewfoldError(
      'failed',
      'no-text',
      `${url} has no text. A page that needs scripts cannot be read.`,
    );
  if (seen === undefined || seen === text) return { seen: text };
  const [before, after] = [await secrets.conceal(seen), await secrets.conceal(text)];
  const material = `${url}\n${await difference(inSentences(before), inSentences(after))}`;
  return { seen: text, news: { what: 'the page changed', material, trail: { outside: true } } };
};

/** A long line, as of packed JSON, would fill the difference before the place where it changed. */
const inSentences = (text: string): string =>
  text.replace(/^.{500,}$/gm, (line) => line.replace(/([.!?] |[。,])/g, '$1\n').replace(/.{500}/gu, '$&\n'));

/** What is seen is whether it succeeded. */
export const lookAtCommand: Look<boolean> = async ({ site, runs }, watch, { seen, isStranger }, signal) => {
  const { command = '', folder, network, sandbox } = watch;
  const { runCommand } = await import('../../workbench/run-command.ts');
  requireYes(site, watch);
  const { end, code, output } = await runCommand(site, {
    ...{ command: withSecrets(site, command), folder: folder && withHome(site, folder) },
    ...{ network, unsandboxed: sandbox === false, timeoutSeconds: COMMAND_SECONDS, signal },
  }).catch((error) => {
    if (codeOf(error) !== 'no-sandbox') throw error;
    const message = `No sandbox works on the host. Install one, or add \`sandbox: false\` to ${watch.path}.`;
    throw new CrewfoldError('failed', 'no-sandbox', message);
  });
  const fail = (why: string) => new CrewfoldError('failed', 'command-failed', `Its command ${why}`);
  if (end === 'timeout') throw fail(`was ended after ${COMMAND_SECONDS} seconds.`);
  if (end === 'flood') throw fail('was ended, since it printed without end.');
  if (NOT_RUN.includes(code ?? 0)) throw fail(`could not be started: ${output.trim()}`);
  const held = network || sandbox === false ? '' : ', in a sandbox with no network';
  if (code !== 0)
    return { seen: false, remark: `It exits with ${code ?? 'a signal'}${held}. ${output.trim()}` };
  // After a change of host, or with device state lost, this is likely the success that was told of already.
  const wasTold =
    seen ?? (isStranger && (await runs.all()).some(({ key }) => key.startsWith(keyStem(watch))));
  const news = {
    what: 'its command succeeded',
    material: `$ ${command}\n${output}`,
    trail: { outside: true },
  };
  return { seen: true, news: wasTold ? undefined : news };
};
