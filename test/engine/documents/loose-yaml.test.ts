import { expect, test } from 'vitest';
import { readDocument } from '../../../src/engine/documents/document.ts';

const read = (yaml: string) => readDocument(`---\n${yaml}\n---\nBody\n`, 'markdown');

const example =
  'Cooks. Examples:\n\n<example>\nContext: Dinner\nuser: "Dish #1"\nassistant: "Yes"\nname: soup\n</example>';
const dialogue = 'Cooks\nuser: a\nassistant: b\nuser: c\nassistant: d';

test.each<[string, string, object, number]>([
  [
    'an unquoted colon',
    'name: a\ndescription: Use when: dish #1 burns',
    { name: 'a', description: 'Use when: dish #1 burns' },
    3,
  ],
  ['examples', `description: ${example}\n\n# why\ntools: Read`, { description: example, tools: 'Read' }, 2],
  ['a dialogue', `description: ${dialogue}\ncontext: fork`, { description: dialogue, context: 'fork' }, 2],
  [
    'a label',
    'description: Cooks\nUse it when:\nyou are hungry\nTools: Read',
    { description: 'Cooks\nUse it when:\nyou are hungry', Tools: 'Read' },
    2,
  ],
  [
    'an unclosed example',
    'description: A\n<example>\nB\ntools: Read',
    { description: 'A\n<example>\nB', tools: 'Read' },
    2,
  ],
  ['a field called user', 'description: A: b\nuser: ann', { description: 'A: b', user: 'ann' }, 2],
  [
    'a capital key',
    'description: A\nAuthor: Bo\ntools: *',
    { description: 'A', Author: 'Bo', tools: '*' },
    4,
  ],
  [
    'indented prose',
    'description:\n  Use when: hungry\n  or bored.',
    { description: 'Use when: hungry\nor bored.' },
    3,
  ],
  ['an unindented block', 'description: |\nOne\nTwo\nmodel: b', { description: 'One\nTwo\n', model: 'b' }, 2],
  ['a block with tabs', 'description: >-\n\tOne\n\ttwo', { description: 'One two' }, 2],
  ['tabs', 'tools:\n\t- Read\nsteps:\n\t- a: 1\n\t\tb: 2', { tools: ['Read'], steps: [{ a: 1, b: 2 }] }, 3],
  ['a star', 'tools: * # all\nmodel: b # cheap', { tools: '*', model: 'b' }, 2],
  ['a star in a list', 'tools: [*, "Read", Bash(git *)]', { tools: ['*', 'Read', 'Bash(git *)'] }, 2],
  ['a colon in a pattern', 'tools: Bash(git: *), Read', { tools: 'Bash(git: *), Read' }, 2],
  ['a list without brackets', 'tools: "Read", "Grep"', { tools: ['Read', 'Grep'] }, 2],
  ['an unindented list', 'tools: [\n"Read",\n"Grep"\n]', { tools: ['Read', 'Grep'] }, 2],
  ['a wrapped list', 'tools: Read,\nGrep', { tools: 'Read, Grep' }, 2],
  ['an uneven list', 'tools:\n  - Read\n - Grep', { tools: ['Read', 'Grep'] }, 4],
  ['a cron line', 'cron: */5 * * * *', { cron: '*/5 * * * *' }, 2],
  ['a bad escape', 'description: "Finds \\d+\\nfast"', { description: 'Finds \\d+\nfast' }, 2],
  ['a Windows path', 'dir: "C:\\Users\\new" # home', { dir: 'C:\\Users\\new' }, 2],
  ['quotes in quotes', `a: "Say "hi" now"\nb: 'It's on'`, { a: 'Say "hi" now', b: "It's on" }, 2],
  ['two quoted words', 'description: "Hot" or "cold"', { description: '"Hot" or "cold"' }, 2],
  ['a quoted start', 'description: "Hot food', { description: '"Hot food' }, 2],
  [
    'reserved starts',
    'a: @ann\nb: `ls` it\nc: **Bold** move\nd: [x] [y]\ne: !not this\nf: {{name}}',
    { a: '@ann', b: '`ls` it', c: '**Bold** move', d: '[x] [y]', e: '!not this', f: '{{name}}' },
    2,
  ],
  ['a tag that would run code', 'a: !!js/function f()', { a: '!!js/function f()' }, 2],
  ['curly quotes', 'name: “a”\ntools: [“Read”, ‘Grep’]', { name: 'a', tools: ['Read', 'Grep'] }, 2],
  ['no space after the colon', 'name:a\nturns:2\ntools:[Read]', { name: 'a', turns: 2, tools: ['Read'] }, 2],
  ['no space, and a second colon', 'tools:Bash(git: *)', { tools: 'Bash(git: *)' }, 2],
  ['a wide colon or a hard space', 'name：a\ntools:\u00a0Read', { name: 'a', tools: 'Read' }, 2],
  ['a fault further in', 'meta:\n  note: a: b\n  n: 1', { meta: { note: 'a: b', n: 1 } }, 3],
  ['an anchor beside a fault', 'a: &x 1\nb: @c\nd: *x', { a: 1, b: '@c', d: 1 }, 3],
  ['a key given twice alike', 'name: a\nname: a', { name: 'a' }, 3],
])('frontmatter with %s reads as meant, with a warning', (_, yaml, fields, line) => {
  const document = read(yaml);
  expect(document.fields).toEqual(fields);
  expect(document.problems[0]).toMatchObject({ severity: 'warning', line });
  expect(document.body).toBe('Body\n');
});

test.each<[string, string, number]>([
  ['name: a\ntools: [Read, Grep', 'unclosed-value', 3],
  ['tools: [Read, Grep\nmodel: b', 'unclosed-value', 2],
  ['tools: ["Read, Grep]', 'unclosed-value', 2],
  ['tools: "Read', 'unclosed-value', 2],
  ["name: 'cook", 'unclosed-value', 2],
  ['tools: ["Read" "Grep"]', 'ambiguous-field', 2],
  ['tools: [Read], Grep', 'ambiguous-field', 2],
  ['tools: Read model: b', 'ambiguous-field', 2],
  ['disallowedTools: *missing', 'ambiguous-field', 2],
  ['tools: Read\ntools: Bash', 'duplicate-key', 3],
  ['description: a: b\ntools: Read\ntools: Bash', 'duplicate-key', 4],
  ['disallowedTools: Bash\nWrite', 'stray-line', 3],
  ['tools:\n  - Read\nGrep', 'stray-line', 4],
  ['model: b\nYou are a cook.', 'stray-line', 3],
  ['name: a tools: Read', 'ambiguous-field', 2],
  ['description: Cooks\n  tools: Read', 'ambiguous-field', 3],
  ['description: Cooks\n  tools:Read', 'ambiguous-field', 3],
  ['description: Cooks\n\ttools: Read', 'ambiguous-field', 3],
  ['description: Cooks\n  model: b', 'ambiguous-field', 3],
  ['description: Cooks\ntools Read, Grep', 'ambiguous-field', 3],
  ['description: Cooks\ntools = Read', 'ambiguous-field', 3],
  ['description: Cooks\n- tools: Read', 'ambiguous-field', 3],
  ['description: Cooks.tools: Read', 'ambiguous-field', 2],
  ['description: |\n  Cooks\n  tools: Read', 'ambiguous-field', 4],
  ['description: A\n<example>\ntools: Bash\n</example>', 'ambiguous-field', 4],
])('%j is not guessed at: %s on line %i', (yaml, code, line) => {
  expect(read(yaml)).toMatchObject({ fields: {}, problems: [{ severity: 'error', code, line }] });
});

test.each<[string, object]>([
  ['description: Fixes bug #12', { description: 'Fixes bug' }],
  [
    'description: Picks the\n  tools Ann likes, and other\n  tools',
    { description: 'Picks the tools Ann likes, and other tools' },
  ],
  ['description: A\nuser: b\nassistant: c', { description: 'A', user: 'b', assistant: 'c' }],
  ['base: &base\n  tools: Read\n<<: *base', { base: { tools: 'Read' }, tools: 'Read' }],
  ['{"name": "a"}', { name: 'a' }],
  ['# nothing yet', {}],
])('the valid YAML %j follows YAML', (yaml, fields) => {
  expect(read(yaml).fields).toEqual(fields);
  expect(read(yaml).problems).toEqual([]);
});

test('a field after a loose description knows its line', () => {
  expect(read(`description: ${example}\ntools:\n  - Read`).lineOf(['tools', 0])).toBe(11);
});
