import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFunctionWord, Prose } from './prose.ts';

const SEED = 1;
const FILES_PER_FOLDER = 200;
const NOTE_EVERY = 5;
/** One time for every copy, in the past: git and the sync tools look again at a file that is very new. */
const MODIFIED = new Date('2025-01-01T00:00:00Z');

export interface CorpusFile {
  path: string;
  /** Its id in `facts`. A note has none. */
  id?: string;
  /** A word that is in this file and no other. */
  key: string;
  /** What is searched, by field. */
  fields: { title: string; about: string; tags: string; body: string };
  text: string;
}

export type Fact = CorpusFile & { id: string };

/** The generated folder: four facts with frontmatter to each plain note. */
export class Corpus {
  readonly files: CorpusFile[];
  readonly facts: Fact[];

  constructor(count: number, flat: boolean) {
    const prose = new Prose(SEED);
    const groups = prose.contentWords(Math.ceil(count / FILES_PER_FOLDER)).map((word, at) => `${word}-${at}`);
    this.files = Array.from({ length: count }, (_, index) => {
      const isNote = !flat && index % NOTE_EVERY === NOTE_EVERY - 1;
      return fileOf(prose, index, flat ? 'all' : prose.pick(groups), isNote);
    });
    this.facts = this.files.filter((file): file is Fact => file.id !== undefined);
  }

  /** The same fact for the same number, and neighbouring numbers far apart. */
  fact(number: number): Fact {
    return this.facts[(number * 7919) % this.facts.length] as Fact;
  }

  /** One to four words from one file each, without the words such as "the" that match everything. */
  queries(count: number): string[] {
    const prose = new Prose(SEED + 1);
    return Array.from({ length: count }, () => {
      const all = prose.pick(this.files).fields.body.toLowerCase().match(/\w+/g) ?? [];
      const words = all.filter((word) => !isFunctionWord(word));
      return [...new Set(Array.from({ length: prose.between(1, 4) }, () => prose.pick(words)))].join(' ');
    });
  }

  writeTo(root: string): string {
    for (const folder of new Set(this.files.map(({ path }) => dirname(path)))) {
      mkdirSync(join(root, folder), { recursive: true });
    }
    for (const { path, text } of this.files) {
      writeFileSync(join(root, path), text);
      utimesSync(join(root, path), MODIFIED, MODIFIED);
    }
    return root;
  }
}

export const longText = (length: number): string => `${new Prose(SEED).paragraphs(length)}\n`;

function fileOf(prose: Prose, index: number, group: string, isNote: boolean): CorpusFile {
  const key = `ref${index}x`;
  const title = prose.title();
  const name = `${group}/${title.toLowerCase().replaceAll(' ', '-')}-${index}`;
  const body = `Filed as ${key}. ${prose.paragraphs(prose.between(900, 1750))}\n`;
  if (isNote) {
    const text = `# ${title}\n\n${body}`;
    return { path: `notes/${name}.md`, key, fields: { title, about: '', tags: '', body }, text };
  }
  const about = prose.contentWords(prose.between(1, 2)).join(', ');
  const tags = prose.contentWords(prose.between(1, 4)).join(', ');
  const created = new Date(Date.UTC(2024, 0, prose.between(1, 366))).toISOString().slice(0, 10);
  const text = `---
title: ${title}
about: [${about}]
tags: [${tags}]
importance: ${prose.between(1, 5)}
created: ${created}
---

${body}`;
  return { path: `memory/${name}.md`, id: name, key, fields: { title, about, tags, body }, text };
}
