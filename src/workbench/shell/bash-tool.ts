import { z } from 'zod';
import type { BrainTool } from '../../brains/brain.ts';
import { inMebibytes } from '../../engine/limits.ts';
import { HIDDEN, PLACEHOLDER } from '../files/writing.ts';
import { HOW_TO_GET_ONE } from '../sandbox/choose.ts';
import { shortened, workTool } from '../tool.ts';
import { askUser } from '../waiting.ts';
import type { Scope, Site, Watching } from '../workbench.ts';
import type { Reach } from './environment.ts';
import { MOST_BYTES } from './output.ts';
import type { Shell } from './shell.ts';

/** The user reads all of a command before saying yes to it. */
const LONGEST_TO_APPROVE = 4000;
/** Control characters and those that reorder text would make a command look like another. */
const MISLEADING = /[^\P{Cc}\t\n]|\p{Bidi_Control}/u;
const OFFLINE = /resolve host|name resolution|network is unreachable|EAI_AGAIN|ENOTFOUND|ENETUNREACH/i;

const TERMS: Record<Reach, string> = {
  folder: 'with no sandbox, so it can do all that you can',
  network: 'in the sandbox, with the network',
  outside: 'outside the sandbox, with the network and your files and keys, but not the vault',
};

const Input = z.object({
  command: z.string().min(1),
  timeout: z.number().positive().default(600).describe('In seconds.'),
  needs: z
    .enum(['network', 'outside'])
    .optional()
    .describe(
      '`network` to download or install. `outside` to push, deploy, send, or change anything beyond the ' +
        "working folder, with the user's own HOME and keys. The user is asked about this exact command, and " +
        'you wait, so leave it out where you can.',
    ),
  reason: z.string().max(500).optional().describe('With `needs`: why, in one sentence for the user.'),
});

export function bashTool(site: Site, scope: Scope, shell: Shell, watching: Watching): BrainTool {
  const granted: Reach = scope.network ? 'network' : 'folder';

  const approve = async ({ command, needs, reason }: z.output<typeof Input>, reach: Reach) => {
    if (needs && !reason?.trim()) throw new Error('give a `reason` with `needs`, for the user to read.');
    if (command.length > LONGEST_TO_APPROVE || MISLEADING.test(command)) {
      const rule = `at most ${LONGEST_TO_APPROVE} characters, and no control characters`;
      throw new Error(`the user must be able to read a command to approve it: ${rule}.`);
    }
    const rights = shell.sandbox ? TERMS[reach] : TERMS.folder;
    const terms = `in ${shell.roots[0]}, ${rights}`;
    const why = [
      reason?.replace(/[\s\p{C}]+/gu, ' '),
      !shell.sandbox && `No sandbox works here. ${HOW_TO_GET_ONE}`,
    ];
    const need = {
      kind: 'command',
      what: command,
      terms,
      by: scope.by,
      why: why.filter(Boolean).join(' '),
    } as const;
    const shown = shortened(command, 200);
    const wish = `run \`${shown}${shown === command ? '' : ' …'}\` ${terms} (${need.why})`;
    if (!(await askUser(site.approvals, need, watching, { wish, once: true })))
      throw new Error('the user said no to this command. Do not try to do the same in another way.');
  };

  return workTool({
    name: 'bash',
    description:
      'Run a bash command in the working folder, and show its output. Each starts afresh and has no input, ' +
      'and what it leaves running is ended with it.',
    input: Input,
    async run(input) {
      const { command, timeout, needs: reach = granted } = input;
      shell.check(command);
      const [hidden] = command.match(PLACEHOLDER) ?? [];
      if (hidden)
        throw new Error(`${hidden} ${HIDDEN}, and a command would get only that name. Leave it out.`);
      if (reach !== granted || !shell.sandbox) await approve(input, reach);
      const order = { command, reach, timeoutSeconds: timeout, signal: watching.signal };
      const { end, code, output, setAside } = await shell.run(order);
      if (reach !== 'folder' || !shell.sandbox) watching.emit({ type: 'outside' });
      const notes = [
        end === 'timeout' && `Stopped after ${timeout} s. Give a longer \`timeout\` if it needs one.`,
        end === 'flood' && `Stopped after ${inMebibytes(MOST_BYTES)} of output. Make it print less.`,
        !!code && `Exit code ${code}.`,
        !!code && reach === 'folder' && OFFLINE.test(output) && 'It had no network. Ask with `needs`.',
        setAside.length > 0 &&
          `Set aside, since a task may not leave git hooks or settings that run programs: ${shortened(setAside.join(', '), 1000)}`,
      ];
      return [output.trimEnd(), ...notes.map((note) => note && `[${note}]`)].filter(Boolean).join('\n');
    },
  });
}
