// Evidence recall at 5, through a hub's HTTP search. docs/recall.md has the method and the format of the data.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { cleanUpOnExit, endRow } from './harness/cleanup.ts';
import { build } from './product/build.ts';
import { Device } from './product/device.ts';

interface Conversation {
  facts: { text: string; created: string; source: string[] }[];
  questions: { question: string; evidence: string[] }[];
}

const command = new Command('npm run bench:recall --')
  .argument('<folder>', 'one JSON file for each conversation')
  .argument('[names...]', 'only these files')
  .parse();
const [folder = '', ...names] = command.args;

cleanUpOnExit();
const { cli } = await build();
const all: number[] = [];
for (const name of names.length > 0 ? names : readdirSync(folder).filter((file) => file.endsWith('.json'))) {
  const shares = await sharesFound(JSON.parse(readFileSync(join(folder, name), 'utf8'))).finally(endRow);
  report(name, shares);
  all.push(...shares);
}
report('all', all);

async function sharesFound({ facts, questions }: Conversation): Promise<number[]> {
  const device = new Device(cli);
  const byId = new Map<string, Conversation['facts'][number]>(facts.map((fact) => [randomUUID(), fact]));
  mkdirSync(join(device.root, 'memory'), { recursive: true });
  for (const [id, { text, created }] of byId)
    writeFileSync(join(device.root, `memory/${id}.md`), `---\ncreated: ${created}\n---\n${text}\n`);
  const { api } = await device.serve();
  const shares: number[] = [];
  for (const { question, evidence } of questions) {
    const hits = await api<{ id: string }[]>(`search?in=facts&limit=5&q=${encodeURIComponent(question)}`);
    const sources = hits.flatMap(({ id }) => byId.get(id)?.source ?? []);
    shares.push(evidence.filter((one) => sources.includes(one)).length / evidence.length);
  }
  return shares;
}

function report(name: string, shares: number[]): void {
  const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  console.log(`${mean.toFixed(3)}  ${name}, ${shares.length} questions`);
}
