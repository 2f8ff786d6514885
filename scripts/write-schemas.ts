import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { generatedFiles, REFERENCE_PAGE } from './generated-files.ts';

const inProject = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

for (const [path, text] of generatedFiles(readFileSync(inProject(REFERENCE_PAGE), 'utf8'))) {
  mkdirSync(dirname(inProject(path)), { recursive: true });
  writeFileSync(inProject(path), text);
  console.log(path);
}
