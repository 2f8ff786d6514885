import { type Command, Option } from 'commander';
import { codeOf, messageOf } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, progress } from '../terminal.ts';

type Status = ResultOf<'embeddings'>;

const EXAMPLES = `
Examples:
  crewfold memory embeddings --url http://localhost:11434 --model bge-m3
  crewfold memory embeddings --url https://api.openai.com/v1 --model text-embedding-3-small --key-env OPENAI_API_KEY

The text of facts, private ones too, and of messages is sent to that server. Secrets never are.`;

export function embeddingCommands(_program: Command, memory: Command): void {
  memory
    .command('embeddings')
    .description('show or set the server that lets facts be found by meaning')
    .option('--url <url>', 'Ollama, or any OpenAI-compatible server')
    .option('--model <model>', 'an embedding model')
    .option(
      '--key-env <variable>',
      "the variable in the hub's environment, or the secret in the vault, that holds the key",
    )
    .addOption(new Option('--off', 'use none, and delete the vectors').conflicts(['url', 'model', 'keyEnv']))
    .addHelpText('after', EXAMPLES)
    .action(async ({ off, ...settings }, command) => {
      const door = new Door(command);
      if (off) return door.show(await door.post<Status>('memory/embeddings/off'), described);
      if (Object.keys(settings).length === 0)
        return door.show(await door.get<Status>('memory/embeddings'), described);
      await door.post('memory/embeddings/set', settings);
      // The setting stands though the server is down for now, as a brain's does.
      const status = await embed(door).catch(async (error) => {
        if (!codeOf(error)?.startsWith('embeddings-')) throw error;
        return { ...(await door.get<Status>('memory/embeddings')), problem: messageOf(error) };
      });
      door.show(status, described);
    });

  memory
    .command('embed')
    .description('make the missing vectors now; a running hub does so by itself')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await embed(door), described);
    });
}

const embed = (door: Door) =>
  door.post<Status>('memory/embed', {}, (event) => {
    if (event.type === 'progress') progress(`Embedding: ${counted(event.filesLeft, 'text')} left`);
  });

function described({ on, url, model, dimensions, embedded = 0, pending, skipped, problem }: Status): string {
  if (!on)
    return 'Embeddings are off: facts are found by their words. See `crewfold memory embeddings --help`.';
  return [
    `${model} at ${url}${dimensions ? `, ${dimensions} dimensions` : ''}: ${counted(embedded, 'fact')} embedded.`,
    pending &&
      `Waiting: ${counted(pending, 'fact')}. A running hub embeds them, and so does \`crewfold memory embed\`.`,
    skipped && `Left out for a secret, or refused by the server: ${counted(skipped, 'fact')}.`,
    problem,
  ]
    .filter(Boolean)
    .join('\n');
}
