// A start without a cache: reads, parses and indexes every file, then prints the best match for one query.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MiniSearch from 'minisearch';
import { parse } from 'yaml';

const [root = '.', query = ''] = process.argv.slice(2);
const index = new MiniSearch({ idField: 'path', fields: ['title', 'about', 'tags', 'body'] });

for (const path of readdirSync(root, { recursive: true, encoding: 'utf8' })) {
  if (!path.endsWith('.md')) continue;
  const text = readFileSync(join(root, path), 'utf8');
  const [head = '', frontmatter] = /^---\n(.*?\n)---\n/s.exec(text) ?? [];
  index.add({ ...(frontmatter && parse(frontmatter)), path, body: text.slice(head.length) });
}
console.log(`found ${index.search(query)[0]?.id}`);
